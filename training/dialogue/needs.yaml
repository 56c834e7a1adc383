# Ways to voice each need of refer_nodes/classes/needs.yaml, written by a language model.
#   do         verb phrases that follow "where can i", "i need to" or "somewhere to"
#   something  phrases that follow "something" or "anything"
#   said       whole utterances: states, wishes and questions

eat:
  do: [eat, get some food, grab a bite, fill my stomach, find some lunch, get fed, have a meal]
  something: [to eat, edible, for lunch, to fill me up]
  said: [i m hungry, i m starving, my stomach is growling, i skipped breakfast, is there any food around]
snack:
  do: [have a snack, get a nibble, grab some munchies, find a quick bite, nibble between meals, tide myself over until dinner]
  something: [to snack on, to nibble, to munch on, crunchy]
  said: [i m peckish, i ve got the munchies, any snacks going, i fancy a little nibble]
eat sweets:
  do: [have dessert, satisfy my sweet tooth, get a sugar fix, find a treat, have pudding, indulge in a sugary treat]
  something: [sweet, sugary, for dessert, for my sweet tooth]
  said: [i m craving sugar, what s for dessert, i deserve a treat, i have a sweet tooth today]
eat fruit:
  do: [eat some fruit, get a healthy snack, get my vitamins, have a piece of fruit, eat healthily, get one of my five a day]
  something: [healthy to eat, fruity, fresh and juicy, with vitamins in it]
  said: [i fancy some fruit, i should eat healthier, is there a healthy snack, no junk food for me today]
drink:
  do: [get a drink, quench my thirst, have a sip, grab a beverage, wet my whistle, get some refreshment]
  something: [to drink, to sip, cold to drink, to quench my thirst]
  said: [i m thirsty, i m parched, my throat is dry, i could use a drink, i m dying of thirst]
drink from:
  do: [pour myself a drink, pour this juice, serve the drinks, pour out some milk, pour my guest a drink, share out the lemonade]
  something: [to drink from, to drink out of, to pour my tea into, to put my coffee in]
  said: [what can i drink out of, i have nothing to pour this into, i don t want to drink straight from the carton]
get water:
  do: [refill my bottle, get some water, fill my glass, top up my flask, fill this jug, fetch drinking water]
  something: [to fill my bottle from, that dispenses water, to get water from]
  said: [my bottle is empty, i need a water refill, where does the drinking water come from]
make coffee:
  do: [make coffee, brew an espresso, get my caffeine fix, make a latte, fix myself a cappuccino, get a fresh coffee]
  something: [to make coffee with, that brews espresso, for brewing coffee]
  said: [i need caffeine, i could murder an espresso, i can t function without my morning coffee, time for a coffee break]
make tea:
  do: [make tea, boil some water, make a cuppa, get hot water, brew some chamomile, make myself a brew]
  something: [to boil water in, to make tea with, for brewing tea]
  said: [i fancy a cuppa, it s tea time, i d love some earl grey, these noodles need boiling water]
drink alcohol:
  do: [get some booze, have a nightcap, raise a toast, get a cold one, have a tipple, get tipsy]
  something: [alcoholic, boozy, to toast with, stronger than juice]
  said: [it s happy hour, is there any alcohol, let s drink to that]
cook:
  do: [cook dinner, fry an egg, boil pasta, make a hot meal, simmer a sauce, do some cooking, whip up an omelette]
  something: [to cook on, to cook with, for making dinner]
  said: [it s time to make dinner, i feel like cooking, this chicken is still raw]
bake:
  do: [bake a cake, roast a chicken, bake bread, do some baking, roast the potatoes, bake these cookies]
  something: [to bake in, for roasting, to bake the pie in]
  said: [the dough is ready to go in, i feel like baking, this needs forty minutes at two hundred degrees]
heat food:
  do: [heat up my lunch, reheat the leftovers, warm my soup, defrost some meat, nuke this burrito, warm up my coffee]
  something: [to heat my food in, to reheat this with, for warming up leftovers]
  said: [my lunch has gone cold, this soup is lukewarm, my dinner needs reheating]
make toast:
  do: [make toast, toast a bagel, brown this bread, toast a slice, crisp up a waffle, do some crumpets]
  something: [to toast bread in, for making toast]
  said: [i d like some toast, this bagel needs toasting, i want my bread hot and crispy]
blend:
  do: [make a smoothie, puree the soup, blend some fruit, make a milkshake, blitz these berries, whizz up a protein shake]
  something: [to make a smoothie with, for pureeing, to blend this in]
  said: [i feel like a smoothie, this soup needs blending, the baby s food has to be pureed]
keep cold:
  do: [keep this cold, chill the wine, keep my lunch fresh, put the milk away, cool these drinks, store the leftovers]
  something: [to keep food cold, to chill my drink in, that keeps things fresh]
  said: [the milk will go off, this beer is warm, this has to stay chilled, where does the yogurt go]
freeze:
  do: [freeze this, get some ice, keep this frozen, make ice cubes, freeze the leftovers, store frozen peas]
  something: [to freeze this in, that keeps food frozen]
  said: [the ice cream is melting, my drink needs ice, these peas are thawing]
cut food:
  do: [slice the bread, chop onions, cut the cake, dice some vegetables, carve the roast, halve this apple]
  something: [to chop with, to slice this with, sharp for the vegetables]
  said: [these carrots need chopping, the loaf isn t sliced, how do i cut this melon]
eat with:
  do: [get some cutlery, find silverware, get an eating utensil, grab some flatware, stop eating with my fingers, get utensils for my lunch]
  something: [to eat with, to eat my noodles with, to eat this salad with]
  said: [i can t eat this with my hands, they forgot the cutlery, what do i eat this with]
stir:
  do: [stir my tea, mix the batter, stir the sauce, beat some eggs, stir in the sugar, give the soup a stir]
  something: [to stir with, to mix this with, for stirring]
  said: [the sugar hasn t dissolved, this needs a good stir, the batter is lumpy]
serve food:
  do: [dish up dinner, serve the food, put my sandwich down, dish out the pasta, serve the cake, get some crockery]
  something: [to put my food on, to eat off, to serve this in]
  said: [dinner is ready to serve, what do i put the salad in, i have nothing to eat off]
season food:
  do: [season my food, add some flavour, spice this up, get some seasoning, find the condiments, make this taste better]
  something: [to season this with, to add flavor, to sprinkle on my eggs]
  said: [this tastes bland, the soup needs seasoning, my fries have no flavour]
open a bottle:
  do: [open this beer, uncork the wine, get this cap off, pull the cork, crack open a lager, pop the top off this]
  something: [to open my beer with, to get the cork out, for uncorking wine]
  said: [this cap doesn t twist off, the cork is stuck, i can t get the wine open]
wash dishes:
  do: [wash the dishes, do the washing up, rinse my mug, clean these plates, put the dirty dishes, scrub the pans]
  something: [to wash the dishes in, for dirty plates, to clean the pots with]
  said: [the dishes are piling up, my mug is dirty, where do dirty plates go]
wash hands:
  do: [wash my hands, rinse my hands, get this dirt off my fingers, wash up before dinner, scrub my hands, splash my face]
  something: [to wash my hands in, to clean my hands with, for rinsing my fingers]
  said: [my hands are sticky, my hands are filthy, i ve got grease on my fingers]
disinfect hands:
  do: [sanitize my hands, disinfect my hands, kill the germs on my hands, get the germs off, sterilise my fingers, clean my hands without water]
  something: [to disinfect my hands with, antibacterial, that kills germs]
  said: [my hands are covered in germs, i just sneezed into my hands, i touched something unhygienic]
dry off:
  do: [dry my hands, dry off, dry my face, get myself dry, pat myself dry, rub myself down after a swim]
  something: [to dry my hands on, to dry off with, for drying myself]
  said: [my hands are wet, i m dripping wet, i got soaked]
dry hair:
  do: [dry my hair, blow dry my hair, get my hair dry, do a blowout, dry my fringe, sort out my wet hair]
  something: [to dry my hair with, for wet hair]
  said: [my hair is wet, i just washed my hair, i can t go out with damp hair]
bathe:
  do: [wash myself, get clean, have a soak, wash my hair, rinse off this sweat, freshen up after my run]
  something: [to bathe in, to soak in, to wash myself in]
  said: [i m all sweaty, i stink, i m covered in mud, i feel grubby]
use the toilet:
  do: [pee, relieve myself, take a leak, have a wee, empty my bladder, answer the call of nature, spend a penny]
  something: [to pee in, to relieve myself in]
  said: [nature calls, i m bursting, my bladder is full, i really have to go]
brush teeth:
  do: [brush my teeth, clean my teeth, freshen my breath, do my teeth, scrub my teeth before bed, get the plaque off]
  something: [to brush my teeth with, for my teeth]
  said: [my breath smells, my teeth feel furry, i haven t brushed my teeth]
tidy hair:
  do: [fix my hair, untangle my hair, do my hair, get these knots out, part my hair, smooth my hair down]
  something: [to do my hair with, for tangled hair]
  said: [my hair is a mess, i ve got bed head, my hair is full of knots]
shave:
  do: [shave, get rid of this stubble, trim my beard, shave my legs, have a shave, take off my moustache]
  something: [to shave with, for my stubble]
  said: [i need a shave, my chin is bristly, my beard is getting long]
see myself:
  do: [see myself, check my reflection, look at my face, check my outfit, see how i look, check my makeup]
  something: [to see myself in, that shows my reflection]
  said: [how do i look, is there something in my teeth, i wonder if my tie is straight]
blow nose:
  do: [blow my nose, wipe my nose, dry my tears, dab my eyes, catch a sneeze, deal with my runny nose]
  something: [to blow my nose on, for my runny nose, to wipe my tears with]
  said: [my nose is running, i m about to sneeze, i ve got the sniffles]
weigh:
  do: [weigh myself, check my weight, weigh this parcel, see how heavy i am, find out what this weighs, weigh my luggage]
  something: [to weigh myself on, that measures weight]
  said: [how much do i weigh, i think i ve put on a few pounds, how heavy is this]
wipe up:
  do: [wipe up a spill, soak this up, wipe the table, clean up this puddle, blot this stain, wipe down the counter]
  something: [to wipe this up with, absorbent, for the spill]
  said: [i spilled my coffee, oops i knocked my drink over, the table is sticky, there s juice everywhere]
clean the floor:
  do: [clean the floor, sweep up, get the crumbs off the carpet, sweep the hallway, clear up this broken glass, do the floors]
  something: [to sweep with, to clean the carpet with, for the floor]
  said: [the floor is filthy, there are crumbs all over the floor, the rug is covered in dog hair]
unblock a drain:
  do: [unclog the toilet, unblock the sink, clear the drain, shift this blockage, get the drain flowing, fix a clogged pipe]
  something: [to unclog this with, for a blocked drain]
  said: [the toilet is clogged, the sink won t drain, the loo is backed up]
throw away:
  do: [throw this away, toss this wrapper, get rid of this rubbish, dump my garbage, chuck this out, dispose of this, discard a banana peel]
  something: [to throw this in, for my rubbish, to put litter in]
  said: [this is garbage, where does the rubbish go, i m done with this wrapper]
recycle:
  do: [recycle this, recycle these cans, drop off empty bottles, put the recyclables, recycle some cardboard, sort my plastic waste]
  something: [for recyclables, to put the empties in]
  said: [this is recyclable, this shouldn t go to landfill, where do the empties go]
wash clothes:
  do: [do the laundry, wash my clothes, put a wash on, wash these sheets, run a load of whites, launder my shirts]
  something: [to wash my clothes in, for doing laundry]
  said: [i m out of clean socks, it s laundry day, my jeans need a wash]
dry clothes:
  do: [dry my clothes, hang out the washing, dry these socks, get the laundry dry, air my damp shirt, dry the sheets]
  something: [to dry my clothes on, for wet laundry]
  said: [the washing is still damp, my socks are soaked, the spin cycle just finished]
put away dirty clothes:
  do: [put my dirty clothes, drop my smelly socks, leave used towels, toss this worn shirt, collect the dirty washing, dump my sweaty gym kit]
  something: [for dirty clothes, to put the dirty washing in]
  said: [where do dirty socks go, there s dirty washing all over the floor, i ve worn this shirt already]
press clothes:
  do: [press my shirt, get the creases out, smooth these trousers, get rid of these wrinkles, press my suit, uncrease my dress]
  something: [to press my shirt with, for creased clothes]
  said: [my shirt is wrinkled, these trousers are all creased, my blouse looks crumpled]
hang clothes:
  do: [hang my coat, hang up my jacket, leave my hat and scarf, hang this dress, put my overcoat, hang up my suit]
  something: [to hang my coat on, for hanging clothes]
  said: [where does my coat go, i don t want to carry my jacket around, this suit should be hung up]
store clothes:
  do: [put my clothes away, unpack my clothes, keep my sweaters, store the folded laundry, put my clean socks, stow my shirts]
  something: [to keep clothes in, for my folded shirts]
  said: [the laundry is folded, where do clean clothes go, i m tired of living out of a suitcase]
store things:
  do: [put this away, store my stuff, stash these things, tidy away this clutter, stow my gear, keep these odds and ends]
  something: [to store things in, to keep my stuff in, for storage]
  said: [i need storage space, there s clutter everywhere, this needs putting away]
shelve books:
  do: [put these books back, keep my novels, return this book to its place, store my textbooks, line up my paperbacks, browse the books]
  something: [to keep books on, to hold my books]
  said: [where do the books go, i ve finished this novel and want to put it back, my books are piled on the floor]
lock away:
  do: [lock up my valuables, keep my passport secure, lock this away, secure my cash, protect my jewelry, leave my belongings securely]
  something: [to lock my valuables in, with a lock for my things]
  said: [i don t want this stolen, this is too valuable to leave out, my cash needs locking up]
put down:
  do: [put this down, set my drink down, rest this tray, set down the groceries, lay these things out, plonk this box]
  something: [to put this on, to rest my cup on, with a flat top]
  said: [i can t hold this much longer, i need a flat surface, this tray is getting heavy]
sit:
  do: [sit, sit down, take a seat, rest my legs, take the weight off my feet, get off my feet, park myself]
  something: [to sit on, to sit in, to perch on]
  said: [my legs are tired, my feet are killing me, i ve been standing all day, i can t stand any longer]
relax:
  do: [relax, chill out, unwind, curl up, lounge around, kick back, get comfy]
  something: [comfy to sit on, to lounge on, soft to sink into]
  said: [i just want to flop, it s been a long day, time to veg out]
rest feet:
  do: [put my feet up, prop up my leg, rest my feet on something, elevate my ankle, raise my legs, stretch my legs out while i sit]
  something: [to put my feet on, to prop my leg on]
  said: [my ankles are swollen, i m meant to keep my foot raised, i d like my feet up]
sleep:
  do: [sleep, lie down, take a nap, get some shut eye, crash for the night, have a snooze, hit the hay]
  something: [to sleep on, to lie on, to nap on]
  said: [i m sleepy, i m exhausted, i can t keep my eyes open, i m ready to turn in]
rest head:
  do: [rest my head, prop myself up, support my neck, pad my lower back, get my head comfortable, raise my head a bit]
  something: [to rest my head on, soft for my head, to put behind my back]
  said: [my neck needs support, my head is too low, this seat is hard on my back]
warm up:
  do: [warm up, get warm, stay cosy, wrap up, stop shivering, thaw out]
  something: [warm, to keep me warm, to wrap myself in, to cover up with]
  said: [i m cold, i m freezing, i m shivering, brr it s chilly]
set the temperature:
  do: [turn up the heating, adjust the temperature, turn the heat down, make the room warmer, control the heating, set it to twenty degrees]
  something: [to control the heating, to change the room temperature]
  said: [the heating is too high, the heating is off, this room should be a few degrees warmer]
cool down:
  do: [cool down, cool off, get a breeze, beat the heat, cool the room, stop sweating]
  something: [to cool me down, that blows cool air, for this heat]
  said: [i m too hot, it s boiling in here, i m melting, it s sweltering]
get fresh air:
  do: [get some fresh air, air the room, let some air in, ventilate this place, let the smoke out, get rid of this smell]
  something: [to open for fresh air, to let the air in]
  said: [it s stuffy in here, this room needs airing, the air is stale]
look outside:
  do: [look outside, see the street, check out the view, see if it s snowing, watch the sunset, peek at the garden]
  something: [to look out of, with a view]
  said: [i wonder what s going on outside, i want to see the sky, is it dark out yet]
get light:
  do: [brighten the room, see better, get some illumination, make it brighter, see in the dark, read after dark]
  something: [to brighten the room, to read by, to help me see in the dark]
  said: [it s too dark, i can t see a thing, it s gloomy in here, it s pitch black]
see in a power cut:
  do: [see during the blackout, find my way in a power cut, shine a beam under the bed, see without electricity, look into this dark corner, get through the outage]
  something: [to shine in there, for a blackout, that glows without mains power]
  said: [the power is out, we ve had a blackout, the electricity just went off]
block the sun:
  do: [block the sun, darken the room, keep the glare out, get some privacy, shut out the daylight, stop people looking in]
  something: [to block the sunlight, to cover the window]
  said: [the sun is in my eyes, there s glare on my screen, the neighbours can see in]
make a flame:
  do: [light a candle, get a flame, start the barbecue, light the stove, get the fire going, burn some incense]
  something: [to light the candles with, that makes a flame]
  said: [got a light, the birthday candles aren t lit, the burner won t ignite]
tell the time:
  do: [check the time, see what time it is, tell the time, keep track of time, see how late it is, find out the hour]
  something: [that tells the time, that shows the time]
  said: [what time is it, am i running late, i ve lost track of time]
wake up:
  do: [wake up on time, get woken at six, avoid oversleeping, set a wake up time, get up early tomorrow, time my nap]
  something: [to wake me up, that rings in the morning]
  said: [i mustn t oversleep, i have an early flight, i have to be up at seven]
check the date:
  do: [check the date, see what day it is, look at next month, mark a birthday, count the days to the holidays, look up an appointment]
  something: [that shows the date, to mark the day on]
  said: [what s the date today, what day is it, which day does the tenth fall on]
work:
  do: [get some work done, do my homework, study, set up my laptop, do paperwork, sit and work]
  something: [to work at, to study at, to spread my papers on]
  said: [i have work to do, i need a workspace, i have an exam to revise for]
go online:
  do: [check my email, browse the web, go online, type a report, look something up, join a video call, edit a spreadsheet]
  something: [to check my email on, to browse the internet with, to type on]
  said: [i have emails to answer, i want to google something, my online meeting is starting]
write:
  do: [sign this form, write this down, fill in a form, scribble a number, do the crossword, sign my name]
  something: [to write with, to sign with, to draw with]
  said: [this needs my signature, i have nothing to write with, this form must be filled in by hand]
take notes:
  do: [take notes, jot down an idea, leave a message, make a shopping list, doodle, write a reminder]
  something: [to write on, to take notes in, to scribble on]
  said: [i have nothing to write on, i should make a list, i ll forget unless i jot it down]
present:
  do: [give a presentation, show my slides, draw a diagram for the team, brainstorm with everyone, explain this to the class, sketch the plan for the group]
  something: [to present on, to show my slides on, to brainstorm on]
  said: [my talk starts soon, everyone needs to see this diagram, i have slides to show]
erase:
  do: [rub this out, erase a mistake, remove these pencil marks, undo this line, correct my sketch, rub out my answer]
  something: [to rub this out with, for pencil mistakes]
  said: [i wrote the wrong answer, i drew this line wrong, these pencil marks have to go]
read:
  do: [read, do some reading, get lost in a story, read a chapter, find reading material, read a bedtime story]
  something: [to read, to leaf through, to flip through while i wait]
  said: [i feel like reading, i d love a good story, i have nothing to read]
see clearly:
  do: [read the small print, see clearly, make out these letters, correct my eyesight, stop squinting, bring this into focus]
  something: [to help me see, for my bad eyesight]
  said: [everything is blurry, i can t read this tiny print, my eyes aren t what they were]
print:
  do: [print this, print my boarding pass, get a hard copy, pick up my printout, run off a few pages, print a document]
  something: [to print with, that prints]
  said: [i need this on paper, where did my printout go, these tickets have to be printed]
copy:
  do: [make copies, photocopy this, scan a document, duplicate this form, scan my passport, xerox these pages]
  something: [to make copies with, to scan this with]
  said: [i need ten copies, this contract has to be scanned, everyone needs a copy of this]
cut paper:
  do: [cut this paper, snip this thread, cut off a tag, open this package, trim the ribbon, cut out a coupon]
  something: [to cut with, to snip this with, sharp to open the parcel]
  said: [this tag needs cutting off, there s a loose thread, i can t get this packaging open]
fasten paper:
  do: [staple these pages, keep these sheets together, attach a receipt, fasten my papers, bind this handout, join these pages]
  something: [to hold these pages together, to fasten papers with]
  said: [these pages keep coming apart, my handouts are all loose, this report needs stapling]
stick:
  do: [stick this together, seal this box, mend a torn page, stick up a poster, wrap a present, stick the handle back on]
  something: [to stick this with, sticky, to seal the parcel with]
  said: [this page is torn, the label won t stay on, this broke in two]
measure:
  do: [measure this, check the length, see how wide this is, take measurements, measure my height, get the dimensions]
  something: [to measure with, marked in centimetres]
  said: [how long is this, i wonder if the sofa will fit, i don t know the width]
calculate:
  do: [do some sums, add these numbers, work out the total, split the bill, calculate a percentage, crunch some figures]
  something: [to do sums on, to add this up with]
  said: [i can t do this in my head, i m bad at arithmetic, these figures need adding up]
watch:
  do: [watch a movie, catch the news, watch the game, see my show, stream a series, put on cartoons]
  something: [to watch a film on, to see the match on]
  said: [my show is on, it s movie night, the match is about to start]
change channel:
  do: [change the channel, turn the volume down, mute the tv, pause the movie, flick through the channels, switch the telly off]
  something: [to change channels with, to control the tv]
  said: [the tv is too loud, i don t like this programme, what s on the other channels]
play music:
  do: [play some music, listen to music, put some tunes on, hear my playlist, blast a song, get the party music going]
  something: [to play music on, that plays songs]
  said: [it s too quiet in here, i feel like dancing, let s have some music]
listen privately:
  do: [listen in private, block out the noise, hear my podcast quietly, listen without disturbing anyone, keep my music to myself, drown out the chatter]
  something: [to listen privately with, to put over my ears, noise cancelling]
  said: [i don t want others to hear this, the office is too noisy, my music will wake the baby]
make music:
  do: [play a tune, practise my scales, make some music, jam, play a few chords, rehearse my piece]
  something: [to play a tune on, musical, to jam on]
  said: [i feel like jamming, i have a recital to practise for, i want to compose a song]
call:
  do: [make a call, ring my mum, call a taxi, dial a number, get hold of the doctor, call home]
  something: [to call with, to ring someone on]
  said: [i have to call my boss, i promised to ring her back, someone should call reception]
charge:
  do: [charge my phone, top up my battery, recharge my tablet, juice up my mobile, charge my laptop, get some charge]
  something: [to charge my phone with, for a flat battery]
  said: [my phone is dying, my battery is low, i m down to two percent]
plug in:
  do: [plug this in, get electricity, connect to the mains, plug in the vacuum, power this lamp, hook this up to power]
  something: [to plug this into, with mains power]
  said: [this needs electricity, where does this plug go, this thing isn t plugged in]
take a photo:
  do: [take a photo, snap a picture, record a video, take a selfie, film this, get a group shot]
  something: [to take pictures with, to film with]
  said: [this would make a great photo, i want a picture of this, let s capture this moment]
leave:
  do: [get out, leave the room, go outside, find the way out, head out, get out of here]
  something: [to leave through, that leads outside]
  said: [i want to leave, how do i get out, show me the way out, i m off now]
change floors:
  do: [go upstairs, get to the next floor, go down a level, reach the third floor, get downstairs, get to the ground floor]
  something: [that goes upstairs, to take me to another floor]
  said: [i m on the wrong floor, my meeting is two floors up, how do i get downstairs]
unlock:
  do: [unlock the door, lock up, let myself in, open this lock, get into the locked room, open the padlock]
  something: [to unlock this with, that opens the lock]
  said: [the door is locked, i m locked out, i can t lock up]
pay:
  do: [pay, get my money, settle the bill, pay the delivery driver, get some cash, leave a tip]
  something: [to pay with, with my money in it]
  said: [i need my money, the courier wants paying, i owe you ten dollars]
carry:
  do: [carry my things, pack my stuff, carry the groceries, take all this with me, bring the shopping home, lug these books around]
  something: [to carry this in, to put my shopping in, to hold my things on the way]
  said: [my hands are full, i can t carry all this, i keep dropping things]
move a load:
  do: [move these heavy boxes, wheel this away, haul this load, transport the equipment, shift these crates, roll the supplies over]
  something: [with wheels for these boxes, to wheel this on]
  said: [this is too heavy to carry, these crates weigh a ton, i ll hurt my back lugging this]
pack for a trip:
  do: [pack for my trip, pack for the holidays, get packed, pack a week of clothes, get ready for my flight, pack for the weekend]
  something: [to pack my clothes in, to travel with]
  said: [i m going on vacation, i fly tomorrow and haven t packed, i m away for the weekend]
reach high:
  do: [reach the top shelf, get up to the ceiling, climb up there, get a bit higher, reach the light bulb, get that down from up high]
  something: [to stand on, to climb on, to help me reach]
  said: [i can t reach, it s too high up, i m too short for that shelf]
stay dry:
  do: [stay dry, keep the rain off, go out in the rain, avoid getting soaked, get through this downpour, walk in the drizzle]
  something: [for the rain, waterproof, to keep me dry]
  said: [it s raining, it s pouring outside, looks like rain, i ll get drenched]
protect from sun:
  do: [avoid sunburn, protect my skin, shade my eyes outdoors, go out in the sun, get uv protection, get ready for the beach]
  something: [for the sun, to stop me burning]
  said: [i burn easily, it s really sunny out, the uv is high today]
cover feet:
  do: [cover my feet, put on footwear, stop walking barefoot, protect my feet, get my feet ready for a walk, keep my toes warm]
  something: [to wear on my feet, for my bare feet]
  said: [i m barefoot, my feet are cold, i can t go out with bare feet]
treat a wound:
  do: [treat a cut, dress this wound, stop the bleeding, patch up my knee, cover a blister, tend to an injury]
  something: [for a cut, to put on this graze, to stop the bleeding]
  said: [i cut my finger, i m bleeding, someone is hurt, i scraped my knee]
ease pain:
  do: [ease the pain, get rid of this headache, get pain relief, soothe my backache, dull this toothache, relieve my cramps]
  something: [for a headache, for the pain, to take for a migraine]
  said: [i have a headache, my head is pounding, my back hurts]
check for fever:
  do: [take my temperature, check for a fever, see if i m feverish, measure her temperature, monitor his fever, check the baby s temperature]
  something: [to take my temperature with, to check a fever]
  said: [i feel feverish, my forehead is burning, i think i m running a temperature]
help walking:
  do: [get help walking, steady myself as i walk, keep weight off my ankle, get around with a bad leg, get a mobility aid, hobble about safely]
  something: [to lean on, to help me walk]
  said: [i m unsteady on my feet, i can t walk unaided, i m limping badly]
put out a fire:
  do: [put out a fire, douse the flames, fight a blaze, smother a pan fire, stop the fire spreading, tackle these flames]
  something: [to put out the fire, for the flames]
  said: [there s a fire, the pan is on fire, something is burning, the bin has caught fire]
repair:
  do: [fix this, do some repairs, tighten a screw, assemble this furniture, loosen a bolt, take this apart]
  something: [to fix this with, to tighten this with, for repairs]
  said: [this screw is loose, the chair is wobbly, this hinge needs fixing]
drive a nail:
  do: [drive a nail, knock in a nail, bang this peg in, nail these boards together, pound this flat, pull out a nail]
  something: [to hit a nail with, to knock this in with]
  said: [this nail is sticking out, the picture needs a nail in the wall, this peg needs a good whack]
water plants:
  do: [water the plants, give the flowers a drink, water the fern, moisten the soil, mist the orchids, water my seedlings]
  something: [to water the plants with, for thirsty plants]
  said: [the plants are wilting, the soil is bone dry, the basil looks thirsty]
hold flowers:
  do: [put these flowers, arrange a bouquet, display these roses, stand the tulips in water, keep this bouquet fresh, show off my daffodils]
  something: [to put flowers in, for this bouquet]
  said: [someone gave me flowers, these roses need to go in water, i picked some tulips]
play:
  do: [play, have some fun, keep the kids busy, entertain the children, amuse my toddler, pass the time]
  something: [to play with, fun, for the kids]
  said: [i m bored, the kids are restless, it s playtime]
exercise:
  do: [work out, exercise, do some cardio, get fit, burn some calories, build muscle, break a sweat]
  something: [to work out with, to train on, for exercising]
  said: [it s time for my workout, i m out of shape, i should get my heart rate up]
