# Kinds of thing and of room, one a line, written by a language model.
#   same     other names for the kind; a name is the key or a `same` of one kind only
#   broader  names that may be used for the kind but cover other kinds as well
#   room     true for a kind of room

# Seats
chair: {same: [dining chair, kitchen chair], broader: [seat, furniture]}
office chair: {same: [desk chair, swivel chair, rolling chair, computer chair], broader: [chair, seat]}
armchair: {same: [arm chair, sofa chair, lounge chair, easy chair, recliner], broader: [chair, seat]}
folding chair: {same: [foldable chair, fold up chair], broader: [chair, seat]}
rocking chair: {same: [rocker], broader: [chair, seat]}
high chair: {same: [highchair, baby chair], broader: [chair]}
stool: {same: [bar stool, barstool], broader: [seat, chair]}
step stool: {same: [kick stool], broader: [stool]}
couch: {same: [sofa, settee, loveseat, futon, sectional], broader: [seat, furniture]}
bench: {broader: [seat]}
piano bench: {same: [piano stool], broader: [bench, seat]}
ottoman: {same: [footstool, foot stool, footrest, pouf, pouffe], broader: [seat]}
bean bag: {same: [beanbag, bean bag chair], broader: [seat]}

# Tables, beds and storage
table: {same: [dining table, kitchen table, dinner table, conference table], broader: [furniture]}
coffee table: {same: [low table, center table], broader: [table]}
end table: {same: [side table, corner table], broader: [table, stand]}
desk: {same: [computer desk, office desk, writing desk, workstation], broader: [table, furniture]}
workbench: {same: [work bench, work table], broader: [bench, table]}
counter: {same: [kitchen counter, countertop, counter top, worktop, kitchen island]}
nightstand: {same: [night stand, bedside table, night table, bedside cabinet], broader: [table, stand]}
dressing table: {same: [makeup table], broader: [table]}
cabinet: {same: [cupboard, storage cabinet, kitchen cabinet, base cabinet], broader: [furniture]}
sideboard: {same: [credenza], broader: [cabinet, cupboard]}
wall cabinet: {same: [wall cupboard, upper cabinet, overhead cabinet], broader: [cabinet, cupboard, kitchen cabinet]}
file cabinet: {same: [filing cabinet, drawer unit], broader: [cabinet, drawers]}
medicine cabinet: {same: [bathroom cabinet, medicine cupboard], broader: [cabinet, cupboard]}
display case: {same: [showcase, display cabinet], broader: [cabinet, case]}
dresser: {same: [chest of drawers, bureau], broader: [drawers, cabinet]}
drawer: {}
wardrobe: {same: [closet, armoire, wardrobe closet], broader: [cabinet, cupboard]}
locker: {broader: [cabinet]}
safe: {same: [strongbox]}
bookshelf: {same: [bookcase, book shelf, book case, shelving unit], broader: [shelf, shelves]}
shelf: {same: [wall shelf, ledge, shelving], broader: [rack]}
tv stand: {same: [entertainment center, media console, tv cabinet, tv unit], broader: [stand, cabinet]}
shoe rack: {same: [shoe shelf], broader: [rack]}
coat rack: {same: [coat stand, hat stand, clothes rack], broader: [rack, stand]}
coat hook: {same: [wall hook, coat peg], broader: [hook]}
hanger: {same: [coat hanger, clothes hanger]}
wine rack: {broader: [rack]}
umbrella stand: {same: [umbrella holder], broader: [stand]}
bed: {same: [double bed, twin bed, single bed], broader: [furniture]}
bunk bed: {same: [bunk], broader: [bed]}
crib: {same: [cot, baby bed], broader: [bed]}
mattress: {broader: [bed]}
cart: {same: [trolley]}
shopping cart: {same: [shopping trolley, grocery cart], broader: [cart, trolley]}
lectern: {same: [podium], broader: [stand]}

# Fittings
door: {same: [doorway, entrance, exit, entry door, sliding door, bathroom door, closet door]}
door frame: {same: [doorframe], broader: [frame]}
door handle: {same: [doorknob, door knob], broader: [handle]}
doorbell: {same: [door bell], broader: [bell]}
window: {same: [window pane]}
windowsill: {same: [window sill, window ledge], broader: [ledge]}
curtain: {same: [drape, window curtain]}
blinds: {same: [window blind, blind, window shade, shades]}
picture: {same: [painting, artwork, framed picture, art], broader: [decoration]}
photo: {same: [photograph, snapshot], broader: [picture]}
picture frame: {same: [photo frame], broader: [frame, picture]}
poster: {broader: [picture]}
sign: {same: [notice]}
exit sign: {broader: [sign]}
calendar: {same: [wall planner]}
mirror: {same: [looking glass]}
whiteboard: {same: [white board, dry erase board, marker board], broader: [board]}
blackboard: {same: [chalkboard], broader: [board]}
bulletin board: {same: [cork board, notice board, pinboard], broader: [board]}
radiator: {same: [heating unit], broader: [heater]}
space heater: {same: [electric heater, fan heater, portable heater], broader: [heater]}
air conditioner: {same: [ac, aircon, air con, ac unit], broader: [appliance]}
thermostat: {same: [temperature control]}
water heater: {same: [boiler], broader: [heater]}
clock: {same: [wall clock]}
alarm clock: {same: [bedside clock], broader: [clock, alarm]}
light switch: {same: [wall switch, dimmer], broader: [switch]}
power outlet: {same: [outlet, socket, wall socket, plug socket, power point]}
fuse box: {same: [breaker box, electrical panel]}
smoke detector: {same: [smoke alarm], broader: [alarm, detector]}
fire alarm: {broader: [alarm]}
fire extinguisher: {same: [extinguisher]}
fire blanket: {}
fireplace: {same: [fire place, hearth, mantel]}
stairs: {same: [staircase, steps, stairway]}
elevator: {same: [lift]}
handrail: {same: [banister, railing], broader: [rail]}
column: {same: [pillar]}
divider: {same: [partition, cubicle wall, room divider], broader: [screen]}
pipe: {}
air vent: {same: [air grille], broader: [vent]}
mailbox: {same: [letterbox, post box]}
wall: {}
floor: {same: [ground]}
ceiling: {}

# Lights
lamp: {same: [table lamp, bedside lamp], broader: [light]}
desk lamp: {same: [reading lamp, desk light, reading light], broader: [lamp, light]}
floor lamp: {same: [standing lamp, standard lamp], broader: [lamp, light]}
wall lamp: {same: [sconce, wall light], broader: [lamp, light, light fixture]}
ceiling light: {same: [ceiling lamp, overhead light, pendant light], broader: [light, lamp, light fixture]}
chandelier: {broader: [light]}
light bulb: {same: [bulb, lightbulb]}
lampshade: {same: [lamp shade], broader: [shade]}
flashlight: {same: [torch], broader: [light]}
candle: {same: [tea light]}
candle holder: {same: [candlestick], broader: [holder]}

# Appliances
refrigerator: {same: [fridge, icebox], broader: [appliance]}
mini fridge: {same: [minifridge, mini refrigerator, minibar], broader: [fridge, refrigerator]}
freezer: {same: [deep freeze, chest freezer], broader: [appliance]}
stove: {same: [cooker, range, stovetop, hob, cooktop], broader: [appliance]}
oven: {broader: [appliance, cooker, stove]}
range hood: {same: [cooker hood, extractor hood], broader: [hood, vent]}
dishwasher: {same: [dish washer], broader: [appliance, machine]}
washing machine: {same: [washer, laundry machine], broader: [appliance, machine]}
dryer: {same: [clothes dryer, tumble dryer], broader: [appliance, machine]}
microwave: {same: [microwave oven], broader: [appliance]}
coffee maker: {same: [coffee machine, espresso machine, coffeemaker], broader: [appliance, machine]}
coffee grinder: {same: [coffee mill], broader: [grinder]}
toaster: {broader: [appliance]}
toaster oven: {same: [mini oven], broader: [oven, toaster]}
kettle: {same: [tea kettle, electric kettle], broader: [appliance]}
blender: {same: [smoothie maker, liquidiser], broader: [mixer, appliance]}
food processor: {broader: [appliance]}
rice cooker: {broader: [appliance]}
air fryer: {same: [airfryer], broader: [fryer, appliance]}
water cooler: {same: [water dispenser], broader: [dispenser]}
water fountain: {same: [drinking fountain], broader: [fountain]}
vending machine: {same: [snack machine, drinks machine], broader: [machine]}
fan: {same: [electric fan, desk fan]}
ceiling fan: {broader: [fan]}
air purifier: {broader: [appliance]}
humidifier: {broader: [appliance]}
vacuum cleaner: {same: [vacuum, hoover, vac], broader: [appliance]}
iron: {same: [steam iron, clothes iron], broader: [appliance]}
sewing machine: {broader: [machine]}

# Kitchen things
sink: {same: [basin, washbasin, kitchen sink, bathroom sink]}
faucet: {same: [tap, water tap]}
dish rack: {same: [dish drainer, draining rack], broader: [rack, drying rack]}
cutting board: {same: [chopping board], broader: [board]}
knife block: {same: [knife holder]}
knife: {same: [kitchen knife], broader: [cutlery, utensil]}
bread knife: {broader: [knife]}
fork: {broader: [cutlery, utensil, silverware]}
spoon: {same: [teaspoon, tablespoon], broader: [cutlery, utensil, silverware]}
chopstick: {broader: [utensil]}
spatula: {same: [turner, fish slice], broader: [utensil]}
ladle: {broader: [utensil, spoon]}
whisk: {same: [egg beater], broader: [utensil]}
tongs: {broader: [utensil]}
peeler: {same: [potato peeler], broader: [utensil]}
grater: {same: [cheese grater], broader: [utensil]}
can opener: {same: [tin opener], broader: [opener]}
bottle opener: {broader: [opener]}
corkscrew: {same: [wine opener], broader: [opener]}
colander: {same: [strainer]}
measuring cup: {same: [measuring jug], broader: [cup, jug]}
pot: {same: [saucepan, cooking pot], broader: [pan, cookware]}
frying pan: {same: [skillet, frypan], broader: [pan, cookware]}
baking tray: {same: [baking sheet, cookie sheet], broader: [tray]}
lid: {broader: [cover]}
oven mitt: {same: [oven glove, pot holder], broader: [glove]}
teapot: {same: [tea pot], broader: [pot]}
coffee pot: {same: [cafetiere, french press], broader: [pot]}
pitcher: {same: [jug, carafe]}
cup: {same: [teacup, tea cup], broader: [dish]}
mug: {same: [coffee mug, coffee cup], broader: [cup]}
paper cup: {same: [disposable cup], broader: [cup]}
drinking glass: {same: [tumbler, water glass], broader: [glass, cup]}
wine glass: {same: [wineglass, goblet], broader: [glass]}
bottle: {broader: [container]}
water bottle: {same: [drink bottle], broader: [bottle]}
wine bottle: {same: [bottle of wine], broader: [bottle]}
baby bottle: {same: [feeding bottle], broader: [bottle]}
thermos: {same: [vacuum flask], broader: [flask, bottle]}
bowl: {same: [cereal bowl, soup bowl], broader: [dish]}
fruit bowl: {broader: [bowl]}
plate: {same: [dinner plate], broader: [dish]}
saucer: {broader: [dish, plate]}
tray: {same: [serving tray]}
jar: {same: [mason jar], broader: [container]}
lunch box: {same: [lunchbox], broader: [box, container]}
food container: {same: [tupperware], broader: [container, tub]}
bread box: {same: [bread bin], broader: [box]}
coaster: {same: [drink mat]}
tablecloth: {same: [table cloth], broader: [cloth]}
napkin: {same: [serviette]}
straw: {same: [drinking straw]}
paper towel roll: {same: [paper towel, kitchen roll, kitchen paper], broader: [roll]}
dish towel: {same: [tea towel, kitchen towel], broader: [towel, cloth]}
aluminum foil: {same: [foil, tin foil, aluminium foil]}
plastic wrap: {same: [cling film, saran wrap]}

# Food
apple: {broader: [fruit, food]}
banana: {broader: [fruit, food]}
orange: {broader: [fruit, food]}
lemon: {broader: [fruit]}
pear: {broader: [fruit, food]}
peach: {broader: [fruit, food]}
grape: {broader: [fruit, food]}
strawberry: {broader: [fruit, berry]}
watermelon: {broader: [fruit, melon]}
pineapple: {broader: [fruit]}
tomato: {broader: [vegetable, food]}
potato: {same: [spud], broader: [vegetable, food]}
onion: {broader: [vegetable]}
carrot: {broader: [vegetable, veggie]}
cucumber: {broader: [vegetable, veggie]}
lettuce: {broader: [vegetable, salad]}
bell pepper: {same: [capsicum, sweet pepper], broader: [vegetable, pepper]}
eggplant: {same: [aubergine], broader: [vegetable]}
bread: {same: [loaf, loaf of bread], broader: [food]}
sandwich: {same: [sarnie, butty], broader: [food, lunch]}
pizza: {broader: [food]}
hamburger: {same: [burger], broader: [food]}
egg: {broader: [food]}
cheese: {broader: [food, dairy]}
butter: {broader: [dairy]}
yogurt: {same: [yoghurt], broader: [food, dairy]}
sausage: {same: [banger], broader: [meat, food]}
cereal: {same: [cornflakes, cereal box], broader: [food]}
rice: {broader: [food]}
pasta: {same: [spaghetti], broader: [food]}
soup: {broader: [food]}
cookie: {same: [biscuit], broader: [snack, food]}
potato chips: {same: [chips, crisps, bag of chips], broader: [snack, food]}
chocolate: {same: [chocolate bar], broader: [snack, candy]}
candy: {same: [sweets], broader: [snack]}
granola bar: {same: [cereal bar, energy bar], broader: [snack]}
cake: {broader: [dessert, food]}
donut: {same: [doughnut], broader: [pastry, snack]}
ice cream: {broader: [dessert]}
peanut butter: {broader: [spread]}
jam: {same: [jelly], broader: [spread]}
ketchup: {same: [tomato sauce], broader: [sauce, condiment]}
olive oil: {broader: [oil]}
salt: {same: [salt shaker], broader: [seasoning]}
black pepper: {same: [pepper shaker, pepper mill], broader: [pepper, seasoning]}
sugar: {}
flour: {}
tin can: {same: [tin, canned food], broader: [can]}
dog food: {same: [kibble], broader: [pet food]}

# Drinks
water: {same: [drinking water], broader: [drink]}
coffee: {same: [espresso, latte], broader: [drink, beverage]}
tea: {same: [cuppa], broader: [drink, beverage]}
tea bag: {same: [teabag], broader: [tea]}
milk: {same: [milk carton], broader: [drink, dairy]}
orange juice: {same: [oj], broader: [juice, drink]}
apple juice: {broader: [juice, drink]}
soda: {same: [pop, soft drink, fizzy drink, cola, coke], broader: [drink, beverage]}
soda can: {same: [coke can, drink can], broader: [can, drink]}
beer: {same: [lager], broader: [drink, alcohol]}
wine: {broader: [drink, alcohol]}

# Bathroom
toilet: {same: [commode, wc, loo]}
toilet seat: {}
urinal: {}
bathtub: {same: [bath, bath tub], broader: [tub]}
shower: {same: [shower stall, shower cabin, shower cubicle]}
shower head: {same: [showerhead]}
shower door: {same: [shower screen], broader: [door]}
shower curtain: {broader: [curtain]}
vanity: {same: [bathroom vanity, bathroom counter, sink cabinet], broader: [cabinet, counter]}
towel: {same: [bath towel, hand towel]}
washcloth: {same: [flannel, face cloth], broader: [towel, cloth]}
towel rack: {same: [towel rail, towel bar], broader: [rack, rail]}
toilet paper: {same: [toilet roll, loo roll, toilet paper roll, roll of toilet paper], broader: [roll]}
toilet brush: {same: [loo brush], broader: [brush]}
grab bar: {same: [handicap bar, grab rail], broader: [bar, rail, handrail]}
soap: {same: [soap bar, bar of soap, hand soap]}
soap dispenser: {same: [soap pump], broader: [dispenser]}
soap dish: {same: [soap holder]}
hand sanitizer: {same: [sanitizer, hand gel, hand sanitiser]}
paper towel dispenser: {same: [towel dispenser], broader: [dispenser]}
hand dryer: {broader: [dryer]}
plunger: {}
toothbrush: {same: [tooth brush], broader: [brush, toiletry]}
toothpaste: {same: [tooth paste], broader: [toiletry]}
shampoo: {same: [shampoo bottle], broader: [toiletry]}
shower gel: {same: [body wash], broader: [soap, toiletry]}
deodorant: {same: [antiperspirant], broader: [toiletry]}
razor: {same: [shaver]}
hair dryer: {same: [hairdryer, hair drier, blow dryer], broader: [dryer]}
hairbrush: {same: [hair brush], broader: [brush]}
comb: {}
lotion: {same: [moisturizer, hand cream], broader: [cream]}
sunscreen: {same: [sun cream, sunblock], broader: [cream, lotion]}
perfume: {same: [cologne]}
lipstick: {broader: [makeup]}
nail clipper: {same: [nail cutter], broader: [clipper]}
scale: {same: [bathroom scale, weighing scale]}
tissue box: {same: [tissue, box of tissues, kleenex], broader: [box]}
diaper: {same: [nappy]}
wet wipe: {same: [baby wipe, wipe]}

# Cleaning and containers
trash can: {same: [trashcan, garbage can, trash bin, waste basket, wastebasket, garbage bin, dustbin, rubbish bin, waste bin], broader: [bin, can, trash, garbage]}
recycling bin: {same: [recycle bin, recycling can], broader: [bin, trash can]}
trash bag: {same: [garbage bag, bin bag, bin liner], broader: [bag]}
broom: {same: [sweeping brush], broader: [brush]}
mop: {}
dustpan: {same: [dust pan]}
duster: {same: [feather duster]}
sponge: {same: [scourer]}
rag: {same: [cleaning cloth, dishcloth], broader: [cloth]}
bucket: {same: [pail]}
spray bottle: {same: [sprayer], broader: [bottle]}
dish soap: {same: [washing up liquid, dishwashing liquid], broader: [soap, detergent]}
laundry detergent: {same: [washing powder, laundry soap], broader: [detergent]}
bleach: {broader: [cleaner]}
laundry hamper: {same: [hamper, laundry basket, clothes hamper], broader: [basket]}
clothes airer: {same: [clothes horse, airer], broader: [drying rack, rack]}
ironing board: {broader: [board]}
box: {same: [cardboard box, carton], broader: [container]}
package: {same: [parcel], broader: [box]}
crate: {broader: [box, container]}
storage bin: {same: [storage container, plastic bin, storage box, tote], broader: [bin, box, container]}
basket: {same: [wicker basket, fruit basket], broader: [container]}
shopping basket: {broader: [basket]}

# Electronics
tv: {same: [television, telly, tv set, flat screen tv], broader: [screen]}
monitor: {same: [computer monitor, computer screen, display], broader: [screen, computer]}
laptop: {same: [laptop computer, notebook computer, macbook], broader: [computer]}
computer tower: {same: [pc, desktop computer, desktop, cpu, computer case], broader: [computer, tower]}
tablet: {same: [ipad, tablet computer], broader: [device]}
keyboard: {same: [computer keyboard]}
mouse: {same: [computer mouse]}
mouse pad: {same: [mousepad, mouse mat], broader: [pad]}
printer: {same: [laser printer, inkjet printer], broader: [machine]}
3d printer: {broader: [printer]}
scanner: {broader: [machine]}
fax machine: {same: [fax], broader: [machine]}
copier: {same: [copy machine, photocopier], broader: [printer, machine]}
shredder: {same: [paper shredder], broader: [machine]}
telephone: {same: [desk phone, landline], broader: [phone]}
cell phone: {same: [cellphone, mobile, mobile phone, smartphone, iphone], broader: [phone, device]}
phone case: {same: [phone cover], broader: [case]}
phone charger: {broader: [charger]}
laptop charger: {same: [laptop power supply], broader: [charger, adapter]}
power bank: {same: [portable charger, battery pack], broader: [charger, battery]}
power strip: {same: [extension lead, extension cord, surge protector]}
cable: {same: [cord, wire, lead]}
battery: {}
usb stick: {same: [flash drive, thumb drive, memory stick], broader: [drive]}
hard drive: {same: [hard disk], broader: [drive]}
router: {same: [wifi router, modem]}
remote: {same: [remote control, tv remote, clicker, zapper], broader: [controller]}
game console: {same: [games console, playstation, xbox], broader: [console]}
game controller: {same: [gamepad, joystick], broader: [controller]}
speaker: {same: [loudspeaker, stereo]}
radio: {}
record player: {same: [turntable], broader: [player]}
headphones: {same: [headset]}
earbuds: {same: [earphones, airpods], broader: [headphones]}
microphone: {same: [mic]}
camera: {}
webcam: {same: [web camera], broader: [camera]}
security camera: {same: [cctv camera], broader: [camera]}
tripod: {broader: [stand]}
projector: {same: [video projector]}
projector screen: {same: [projection screen], broader: [screen]}
calculator: {}
cash register: {same: [till]}
card reader: {same: [card machine, payment terminal]}

# Stationery
book: {same: [novel, paperback, textbook]}
notebook: {same: [notepad, exercise book], broader: [book]}
magazine: {same: [mag]}
newspaper: {broader: [paper]}
paper: {same: [sheet of paper, printer paper]}
document: {same: [paperwork], broader: [paper]}
folder: {broader: [file]}
binder: {same: [ring binder], broader: [folder, file]}
envelope: {broader: [mail]}
sticky note: {same: [post it, post it note], broader: [note]}
clipboard: {}
pen: {same: [biro, ballpoint], broader: [stationery]}
pencil: {broader: [stationery]}
marker: {same: [marker pen, felt tip, sharpie], broader: [pen]}
highlighter: {broader: [pen, marker]}
crayon: {}
chalk: {}
eraser: {same: [rubber], broader: [stationery]}
pencil case: {same: [pencil pouch], broader: [case]}
pencil sharpener: {same: [sharpener]}
pen holder: {same: [pen pot, pencil cup], broader: [holder]}
ruler: {}
scissors: {same: [pair of scissors], broader: [tool]}
stapler: {}
hole punch: {same: [hole puncher]}
paper clip: {same: [paperclip], broader: [clip]}
rubber band: {same: [elastic band]}
sticky tape: {same: [scotch tape, sellotape], broader: [tape]}
glue: {same: [glue stick, adhesive]}
map: {}

# Clothing
clothes: {same: [clothing, laundry, pile of clothes]}
jacket: {same: [coat], broader: [clothes]}
raincoat: {same: [rain jacket, mac], broader: [coat, jacket]}
lab coat: {same: [white coat], broader: [coat]}
sweater: {same: [jumper, pullover], broader: [clothes, top]}
hoodie: {same: [hooded sweatshirt], broader: [clothes, sweater, top]}
shirt: {same: [dress shirt], broader: [clothes, top]}
t shirt: {same: [tee, tshirt, tee shirt], broader: [shirt, clothes, top]}
pants: {same: [trousers, slacks], broader: [clothes]}
jeans: {broader: [pants, trousers, clothes]}
shorts: {broader: [clothes]}
dress: {same: [frock], broader: [clothes]}
skirt: {broader: [clothes]}
pajamas: {same: [pyjamas, pjs], broader: [clothes]}
bathrobe: {same: [dressing gown, robe], broader: [clothes]}
sock: {broader: [clothes]}
apron: {same: [pinny]}
tie: {same: [necktie]}
belt: {}
scarf: {}
glove: {}
hat: {}
baseball cap: {same: [cap], broader: [hat]}
shoes: {same: [shoe, pair of shoes], broader: [footwear]}
sneaker: {same: [trainer, running shoe], broader: [shoe, footwear]}
boot: {broader: [shoe, footwear]}
slipper: {same: [house shoe], broader: [shoe, footwear]}
sandal: {broader: [shoe, footwear]}

# Personal things
bag: {}
backpack: {same: [back pack, rucksack, book bag, school bag, knapsack], broader: [bag]}
handbag: {same: [purse, shoulder bag], broader: [bag]}
plastic bag: {same: [carrier bag, shopping bag, grocery bag], broader: [bag]}
paper bag: {broader: [bag]}
tote bag: {same: [canvas bag], broader: [bag]}
duffel bag: {same: [gym bag, holdall, sports bag], broader: [bag]}
laptop bag: {same: [laptop case], broader: [bag, case]}
suitcase: {same: [luggage], broader: [bag, case]}
briefcase: {broader: [bag, case]}
wallet: {same: [billfold]}
key: {same: [house key, door key]}
car key: {same: [key fob], broader: [key]}
key card: {same: [keycard, id badge, access card], broader: [card, badge]}
credit card: {same: [bank card, debit card], broader: [card]}
passport: {broader: [document]}
glasses: {same: [spectacles, specs, eyeglasses, reading glasses]}
sunglasses: {same: [sunnies], broader: [glasses, shades]}
glasses case: {same: [spectacle case], broader: [case]}
watch: {same: [wristwatch, wrist watch]}
ring: {same: [wedding ring], broader: [jewelry]}
necklace: {broader: [jewelry]}
jewelry box: {same: [jewellery box], broader: [box]}
umbrella: {same: [brolly]}
lighter: {same: [cigarette lighter]}
matchbox: {same: [matches, box of matches]}
stroller: {same: [pushchair, pram, buggy]}
dog leash: {same: [leash, dog lead]}
dog bed: {broader: [bed]}
dog bowl: {broader: [bowl]}
litter box: {same: [litter tray]}

# Soft furnishings and decoration
pillow: {same: [cushion, throw pillow, couch cushion]}
pillowcase: {same: [pillow case], broader: [bedding]}
blanket: {same: [throw], broader: [bedding, cover]}
duvet: {same: [comforter, quilt], broader: [blanket, bedding]}
bed sheet: {same: [bedsheet], broader: [sheet, bedding]}
sleeping bag: {}
rug: {same: [carpet], broader: [mat]}
doormat: {same: [door mat, welcome mat], broader: [mat, rug]}
bath mat: {same: [bathmat], broader: [mat, rug]}
plant: {same: [potted plant, houseplant, house plant, pot plant]}
cactus: {broader: [plant]}
flower: {same: [bouquet], broader: [plant]}
flower pot: {same: [plant pot, planter], broader: [pot]}
watering can: {}
vase: {same: [flower vase]}
statue: {same: [sculpture, figurine], broader: [ornament, decoration]}
trophy: {broader: [award]}
aquarium: {same: [fish tank], broader: [tank]}
christmas tree: {same: [xmas tree], broader: [tree]}
object: {same: [thing, item]}

# Toys, sport and music
teddy bear: {same: [teddy, stuffed animal, plush toy, soft toy], broader: [toy]}
doll: {same: [dolly], broader: [toy]}
doll house: {same: [dollhouse], broader: [toy]}
toy car: {broader: [toy, car]}
toy box: {same: [toy chest], broader: [box]}
building block: {same: [lego], broader: [toy, block]}
jigsaw puzzle: {same: [puzzle], broader: [toy, game]}
board game: {broader: [game]}
playing cards: {same: [deck of cards, pack of cards], broader: [cards, game]}
ball: {same: [sports ball], broader: [toy]}
soccer ball: {same: [football], broader: [ball]}
basketball: {broader: [ball]}
tennis ball: {broader: [ball]}
exercise ball: {same: [gym ball, yoga ball], broader: [ball]}
tennis racket: {same: [tennis racquet], broader: [racket]}
pool table: {same: [billiard table], broader: [table]}
skateboard: {broader: [board]}
bicycle: {same: [bike, push bike]}
exercise bike: {same: [stationary bike], broader: [bike, machine]}
treadmill: {same: [running machine], broader: [machine]}
dumbbell: {same: [hand weight], broader: [weight]}
yoga mat: {same: [exercise mat], broader: [mat]}
jump rope: {same: [skipping rope], broader: [rope]}
piano: {same: [upright piano], broader: [instrument]}
guitar: {broader: [instrument]}
guitar case: {broader: [case]}
violin: {same: [fiddle], broader: [instrument]}
drum: {same: [drum kit], broader: [instrument]}

# Workshop and laboratory
hammer: {broader: [tool]}
screwdriver: {same: [screw driver], broader: [tool]}
wrench: {same: [spanner], broader: [tool]}
hex key: {same: [allen key, allen wrench], broader: [tool]}
pliers: {broader: [tool]}
saw: {same: [handsaw], broader: [tool]}
drill: {same: [power drill, electric drill], broader: [tool, power tool]}
drill bit: {same: [bit]}
utility knife: {same: [box cutter, stanley knife], broader: [knife, tool]}
tape measure: {same: [measuring tape], broader: [tool]}
spirit level: {same: [level], broader: [tool]}
vise: {same: [vice], broader: [tool, clamp]}
soldering iron: {broader: [tool]}
glue gun: {same: [hot glue gun], broader: [tool]}
toolbox: {same: [tool box, tool kit], broader: [box]}
screw: {broader: [fastener]}
nail: {broader: [fastener]}
duct tape: {same: [gaffer tape], broader: [tape]}
rope: {}
paintbrush: {same: [paint brush], broader: [brush]}
paint can: {same: [paint tin, tin of paint], broader: [can, paint]}
shovel: {same: [spade], broader: [tool]}
ladder: {same: [step ladder, stepladder]}
helmet: {same: [hard hat]}
safety goggles: {same: [goggles, safety glasses], broader: [glasses]}
multimeter: {same: [voltmeter], broader: [meter, instrument]}
oscilloscope: {broader: [scope, instrument]}
microscope: {broader: [scope, instrument]}
beaker: {broader: [glassware]}
test tube: {broader: [tube, glassware]}
pipette: {same: [dropper]}
centrifuge: {broader: [machine]}
fume hood: {same: [fume cupboard], broader: [hood]}

# Medicine
first aid kit: {same: [first aid box, medical kit], broader: [kit]}
bandage: {same: [gauze], broader: [dressing]}
band aid: {same: [plaster, sticking plaster, bandaid], broader: [bandage]}
medicine: {same: [medication, meds, pill]}
painkiller: {same: [aspirin, ibuprofen, paracetamol], broader: [medicine, pill]}
pill bottle: {same: [medicine bottle], broader: [bottle, medicine]}
pill box: {same: [pill organizer], broader: [box]}
cough syrup: {same: [cough medicine], broader: [medicine]}
inhaler: {same: [puffer], broader: [medicine]}
thermometer: {}
syringe: {}
stethoscope: {}
blood pressure monitor: {same: [blood pressure cuff], broader: [monitor]}
face mask: {same: [surgical mask], broader: [mask]}
rubber glove: {same: [latex glove, disposable glove], broader: [glove]}
ice pack: {same: [cold pack]}
hot water bottle: {}
hearing aid: {}
wheelchair: {same: [wheel chair]}
walker: {same: [walking frame, zimmer frame]}
cane: {same: [walking stick], broader: [stick]}
crutch: {}
hospital bed: {broader: [bed]}
stretcher: {same: [gurney]}
iv stand: {same: [drip stand, iv pole], broader: [stand]}
defibrillator: {same: [aed, defib]}

# Rooms
kitchen: {same: [kitchenette], room: true}
living room: {same: [lounge, sitting room, front room, family room], room: true}
dining room: {same: [dining area], room: true}
bedroom: {same: [bed room], room: true}
guest room: {same: [spare room, guest bedroom], broader: [bedroom], room: true}
nursery: {same: [baby room], broader: [bedroom], room: true}
playroom: {same: [play room], room: true}
bathroom: {same: [restroom, washroom, lavatory], room: true}
hallway: {same: [corridor, hall, passage], room: true}
lobby: {same: [foyer, entrance hall, entryway, reception], room: true}
office: {same: [study, home office], room: true}
meeting room: {same: [conference room, boardroom], room: true}
break room: {same: [staff room, tea room], room: true}
copy room: {same: [print room], room: true}
classroom: {same: [lecture room], room: true}
library: {same: [reading room], room: true}
laboratory: {same: [lab], room: true}
workshop: {same: [machine shop], room: true}
garage: {room: true}
basement: {same: [cellar], room: true}
attic: {same: [loft], room: true}
laundry room: {same: [utility room], room: true}
storage room: {same: [storeroom, stockroom, store room], room: true}
pantry: {same: [larder], room: true}
gym: {same: [fitness room], room: true}
cafeteria: {same: [canteen], room: true}
waiting room: {same: [waiting area], room: true}
ward: {same: [hospital ward, patient room], room: true}
