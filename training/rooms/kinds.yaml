# The kinds of object that rooms are furnished with.
#   size     typical width, depth and height in metres; `wide` is a range of factors on the width
#   words    other names for the kind; `general` are broader names; `like` are kinds it is mistaken for
#   palette  its usual colours (colors.py); `at` is the range of its underside's height, on a wall
#   models   names in the Sweet Home 3D catalogue; `shape` is a mesh of our own; `outlines` its footprints
#   holds, around, beside, facing, above, under: companions, as "kind chance [most]"

# Seats
chair: {size: [.52, .54, .86], palette: seat, words: [dining chair, folding chair], general: [seat], like: [office chair, armchair, stool], models: [Chair, Oak chair, Chair with cushion, Cafe chair, Teck chair, Plastic chair, Folding chair, Osaka chair], holds: [backpack .05, jacket .05, clothes .03, pillow .03, bag .02]}
office chair: {size: [.65, .65, .95], palette: seat, words: [desk chair, swivel chair, rolling chair, computer chair], general: [chair, chair, chair, chair, seat], like: [armchair], models: [Chair], holds: [backpack .05, jacket .06]}
armchair: {size: [.85, .82, .85], palette: fabric, words: [sofa chair, arm chair, lounge chair, recliner, easy chair], general: [chair, chair, chair, chair, seat], like: [couch], models: [Armchair, Modern armchair, Rattan armchair, Winchester armchair], holds: [pillow .25, backpack .06, blanket .06], beside: [end table .2], facing: [ottoman .15]}
stool: {size: [.4, .4, .62], palette: seat, words: [bar stool, barstool, step stool], general: [seat, chair], like: [ottoman], models: [Stool, Bar stool, Bar chair], outlines: [round, rectangular]}
couch: {size: [2.0, .92, .84], wide: [.7, 1.4], palette: fabric, words: [sofa, sofa, loveseat, settee, futon, sectional], models: [Futon couch, Convertible sofa BZ, Sofa, Couch, Sofa 2 seats, Sofa 3 seats, Burlap sofa, Clear sofa, Winchester sofa, Corner sofa, Rattan sofa], outlines: [rectangular, rectangular, rectangular, l-shaped], holds: [pillow .55 5, backpack .2, blanket .12, laptop .06, bag .08, book .05, remote .06, teddy bear .05, jacket .05], beside: [end table .35 2, floor lamp .2, plant .25], facing: [coffee table .6, ottoman .12], above: [picture .35 3, shelf .08]}
bench: {size: [1.4, .45, .48], wide: [.7, 1.4], palette: wood, words: [piano bench], general: [seat], like: [ottoman], models: [Bench, Painted bench, Wood bank, Piano bench], holds: [pillow .15 3, bag .1, backpack .1]}
ottoman: {size: [.6, .55, .42], palette: fabric, words: [footstool, footrest, pouf, foot stool], models: [Puff, Armchair ottoman], outlines: [round, rectangular]}

# Tables and storage
table: {size: [1.4, .9, .75], wide: [.55, 2.2], palette: wood, words: [dining table, dining table, kitchen table, conference table, work table, dinner table], like: [desk, coffee table, end table, counter], models: [Table, Oak table, Wooden table, Wooden alder table, Wooden teak table, Round table, Cafe table, Black table, Folding table], outlines: [rectangular, rectangular, round], around: [chair .75 8, office chair .15 6, stool .06 4], holds: [bottle .2 3, cup .25 3, bowl .2 2, plant .12, laptop .15, book .15 2, vase .15, basket .1, box .08 2, plate .08 4, apple .06 3, banana .04, orange .04 2, telephone .04, monitor .05 3, paper .08, bag .05, wine glass .05 2], under: [box .06 2, trash can .05]}
coffee table: {size: [1.05, .6, .43], palette: wood, words: [low table, center table], general: [table, table], like: [end table, ottoman], models: [Coffee table, Rattan table], outlines: [rectangular, rectangular, round], holds: [book .3 2, remote .25, cup .2 2, plant .15, laptop .12, vase .15, bowl .15, candle .06, tray .06]}
end table: {size: [.52, .5, .56], palette: wood, words: [side table, corner table], general: [table, table, stand], like: [nightstand, stool], shape: table, outlines: [rectangular, round], holds: [lamp .5, plant .15, telephone .12, book .12, vase .1, cup .08]}
desk: {size: [1.45, .72, .76], wide: [.7, 1.7], palette: wood, words: [computer desk, office desk, writing desk, workstation], general: [table], like: [counter], models: [Desk, Wooden desk, Desk table], outlines: [rectangular, rectangular, rectangular, l-shaped], facing: [office chair .55 2, chair .4], holds: [monitor .6 3, keyboard .4 2, mouse .2, laptop .25, lamp .25, telephone .15, book .25 3, cup .2, bottle .15, printer .08, paper .1, speaker .06 2, plant .08, box .08, cell phone .06, headphones .03], under: [computer tower .25, trash can .2, file cabinet .15, box .08, backpack .06], beside: [trash can .25 2, file cabinet .15 2, backpack .1], above: [shelf .15 2, whiteboard .12, picture .12, wall cabinet .1 2, bulletin board .06]}
counter: {size: [2.0, .62, .9], wide: [.5, 1.7], palette: wood, words: [kitchen counter, countertop, counter top, worktop, kitchen island], like: [cabinet], shape: cabinet, holds: [sink .5, microwave .4, coffee maker .35, toaster .25, kettle .2, bottle .3 4, bowl .2 2, cup .2 3, dish rack .15, paper towel roll .15, basket .06, cutting board .06, pot .08, knife block .05, blender .05], above: [wall cabinet .7 3, window .15, paper towel dispenser .08], beside: [trash can .3 2, stove .4, refrigerator .4, dishwasher .2], facing: [stool .12 3]}
nightstand: {size: [.5, .44, .58], palette: wood, words: [night stand, bedside table, night table], general: [table, stand], like: [cabinet, dresser], models: [Bedside table], holds: [lamp .65, clock .2, book .2, telephone .15, bottle .1, tissue box .1, cell phone .06]}
cabinet: {size: [.85, .5, .95], wide: [.5, 2.2], palette: wood, words: [cupboard, storage cabinet, kitchen cabinet, base cabinet, credenza, sideboard], like: [dresser, file cabinet, wardrobe, wall cabinet, tv stand, shelf], models: [Lower cabinet, Cupboard, Drawers cabinet, Glass door cabinet, Small lower cabinet], holds: [box .15 2, plant .15, printer .12, microwave .1, lamp .08, tv .08, vase .1, book .1, bottle .08, basket .05], above: [picture .15, wall cabinet .15]}
wall cabinet: {size: [.9, .35, .72], wide: [.5, 2.4], at: [1.35, 1.6], palette: wood, words: [kitchen cabinet, kitchen cabinet, cabinet, cupboard, bathroom cabinet], general: [cabinet], models: [Upper cabinet, Small upper cabinet], holds: [box .08 2]}
file cabinet: {size: [.45, .58, .75], palette: metal, words: [filing cabinet, drawer unit], general: [cabinet, drawers], like: [dresser], models: [Filing cabinet], holds: [printer .15, box .1, plant .08, book .08, paper .08]}
dresser: {size: [1.0, .5, .92], wide: [.7, 1.5], palette: wood, words: [chest of drawers, drawers, bureau], general: [cabinet], models: [Dresser with drawers, Drawers cabinet, Chest], holds: [tv .25, lamp .2, box .12, clothes .12, bottle .1 3, book .1, fan .06], above: [mirror .3, picture .15]}
wardrobe: {size: [1.15, .6, 1.95], palette: wood, words: [closet, wardrobe closet, armoire, locker], general: [cabinet], models: [Wardrobe, High cabinet], holds: [box .15 2, suitcase .08]}
bookshelf: {size: [.95, .34, 1.7], wide: [.6, 2.0], palette: wood, words: [bookcase, book shelf, book case, shelving unit], general: [shelf, shelves], like: [shelf], models: [Bookcase, Full bookcase, Shelves, Vertical shelves], holds: [book .7 5, box .2 2, plant .12, vase .08, basket .06]}
shelf: {size: [.95, .3, .3], wide: [.5, 2.0], at: [.9, 1.8], palette: wood, words: [wall shelf, rack, ledge], shape: slab, holds: [book .4 3, box .2 2, bottle .15 3, plant .12, cup .08, towel .06 2]}
tv stand: {size: [1.3, .45, .52], palette: wood, words: [entertainment center, media console, tv cabinet], general: [stand, cabinet, table], models: [TV stand, Television cabinet], holds: [tv .9, speaker .2 2, remote .1]}
bed: {size: [1.4, 2.05, .8], wide: [.68, 1.35], palette: fabric, words: [mattress, twin bed, double bed, bunk bed], models: [Day bed, Hospital bed, Bed, Iron bed, Child bed], holds: [pillow .85 4, blanket .2, backpack .12, clothes .15, laptop .1, towel .08, teddy bear .1, bag .06, suitcase .04], beside: [nightstand .7 2, desk .1, trash can .08], facing: [bench .1, ottoman .05], above: [picture .35 2, shelf .08, wall lamp .12 2]}
cart: {size: [.7, .48, .9], palette: metal, words: [trolley], holds: [box .3, monitor .1]}
piano: {size: [1.45, .62, 1.2], palette: tech, words: [upright piano], models: [Upright piano], facing: [bench .7], holds: [lamp .2, book .2]}

# In and on walls
door: {size: [.9, .1, 2.03], wide: [.85, 1.3], at: [0, 0], palette: wood, words: [doorway, closet door, entrance, entry door, exit, sliding door, bathroom door], like: [door frame], models: [Double door, Glass door, Door, Exterior door], beside: [trash can .2 2, shoes .1 2]}
door frame: {size: [1.0, .18, 2.08], at: [0, 0], palette: wood, words: [doorframe]}
window: {size: [1.3, .16, 1.3], wide: [.5, 2.2], at: [.7, 1.1], palette: white, words: [window pane], like: [blinds], models: [Double-hung window, Sliding window, Turn window, Double window 3 panes], under: [radiator .35]}
curtain: {size: [1.2, .2, 1.9], wide: [.4, 2.2], at: [.05, .5], palette: fabric, words: [drapes, window curtain], like: [blinds, shower curtain], models: [Curtain]}
blinds: {size: [1.2, .08, 1.2], at: [.8, 1.1], palette: white, words: [window blinds, shades], models: [Window blind]}
picture: {size: [.6, .04, .55], wide: [.4, 2.0], at: [.9, 1.7], palette: any, words: [painting, poster, photo, artwork, picture frame, framed picture, art, photograph], like: [sign], shape: slab}
sign: {size: [.35, .03, .3], at: [1.3, 2.0], palette: any, words: [notice, exit sign, calendar], shape: slab}
mirror: {size: [.75, .05, .95], wide: [.5, 2.0], at: [.6, 1.2], palette: metal, shape: slab}
whiteboard: {size: [1.8, .06, 1.15], wide: [.5, 1.8], at: [.8, 1.0], palette: white, words: [white board, dry erase board, marker board], general: [board], like: [blackboard, bulletin board], shape: slab}
blackboard: {size: [2.4, .06, 1.15], at: [.8, 1.0], palette: tech, words: [chalkboard], general: [board], shape: slab}
bulletin board: {size: [1.0, .04, .8], at: [1.0, 1.3], palette: wood, words: [cork board, notice board], general: [board], shape: slab}
radiator: {size: [1.1, .18, .58], wide: [.5, 2.4], at: [.03, .14], palette: white, words: [heater, heating unit], models: [Radiator]}
clock: {size: [.28, .07, .28], at: [1.8, 2.1], palette: any, words: [wall clock, alarm clock], models: [Clock]}
light switch: {size: [.09, .03, .12], at: [1.1, 1.3], palette: white, words: [switch, thermostat], shape: slab}
power outlet: {size: [.09, .03, .12], at: [.25, .4], palette: white, words: [outlet, socket], shape: slab}
wall lamp: {size: [.25, .2, .3], at: [1.4, 1.9], palette: white, words: [light, sconce, lamp, light fixture], general: [lamp, light], models: [Wall light]}
fire extinguisher: {size: [.18, .18, .5], at: [.5, 1.0], palette: red, words: [extinguisher], models: [Extinguisher]}
coat rack: {size: [.5, .5, 1.75], palette: wood, words: [coat stand, clothes rack], general: [rack], models: [Clothes rack]}
fireplace: {size: [1.4, .45, 1.2], palette: any, words: [fire place, mantel], models: [Fireplace], above: [picture .5, tv .3], holds: [candle .3 2, vase .3]}
stairs: {size: [1.0, 1.8, 1.5], palette: wood, words: [staircase, steps, stairway]}
column: {size: [.45, .45, 2.4], palette: white, words: [pillar], shape: slab}
divider: {size: [1.4, .1, 1.5], palette: fabric, words: [partition, cubicle wall], shape: slab}

# Kitchen and laundry
refrigerator: {size: [.78, .72, 1.72], palette: appliance, words: [fridge, fridge, freezer], like: [mini fridge], models: [Refrigerator, Fridge, Large fridge], holds: [box .15 2]}
mini fridge: {size: [.5, .52, .82], palette: appliance, words: [minifridge, mini refrigerator], general: [fridge, refrigerator], models: [Fridge], holds: [microwave .35, coffee maker .15]}
stove: {size: [.72, .65, .95], palette: appliance, words: [oven, oven, range, cooker, stovetop], models: [Oven, Stove, Cooker, Large stove], holds: [pot .3 2, kettle .2], above: [range hood .5, microwave .25]}
range hood: {size: [.75, .48, .3], at: [1.55, 1.7], palette: appliance, words: [hood, vent], models: [Hood, Range hood]}
dishwasher: {size: [.6, .6, .85], palette: appliance, words: [dish washer], shape: slab}
washing machine: {size: [.66, .66, .92], palette: appliance, words: [washer, laundry machine], general: [machine], like: [dryer], models: [Washing machine, Clothes washing machine], holds: [bottle .3, basket .2]}
dryer: {size: [.66, .66, .92], palette: appliance, words: [clothes dryer], general: [machine], models: [Dryer machine]}
microwave: {size: [.52, .38, .3], at: [1.35, 1.5], palette: appliance, words: [microwave oven], like: [toaster], models: [Microwave, Small oven]}
sink: {size: [.55, .46, .22], at: [.65, .72], palette: appliance, words: [basin, washbasin, kitchen sink, bathroom sink], models: [Sink, Washbasin], above: [mirror .5, soap dispenser .25]}
coffee maker: {size: [.24, .3, .36], palette: tech, words: [coffee machine, espresso machine], models: [Coffee maker, Coffee machine]}
toaster: {size: [.32, .22, .21], palette: appliance, words: [toaster oven], models: [Toaster]}
kettle: {size: [.2, .18, .24], palette: appliance, words: [teapot, tea kettle, pitcher], models: [Teapot]}
blender: {size: [.18, .18, .4], palette: tech, words: [mixer], models: [Blender]}
dish rack: {size: [.42, .34, .18], palette: metal, words: [drying rack], general: [rack]}
cutting board: {size: [.38, .26, .03], palette: wood, words: [chopping board], shape: slab}
knife block: {size: [.13, .2, .28], palette: wood, words: [knives, knife], models: [Knife stand]}
pot: {size: [.3, .26, .15], palette: metal, words: [pan, saucepan, frying pan], models: [Large pan]}
paper towel roll: {size: [.13, .13, .28], palette: white, words: [paper towels, paper towel], shape: cylinder, models: [Paper towel holder]}
water cooler: {size: [.34, .36, 1.2], palette: white, words: [water dispenser], models: [Water cooler]}
vending machine: {size: [.95, .85, 1.85], palette: any, general: [machine], shape: slab}

# Bathroom
toilet: {size: [.44, .7, .76], palette: white, words: [commode, wc], like: [urinal], models: [Toilets unit], holds: [toilet paper .3 2, bottle .1, towel .06], beside: [trash can .5, toilet paper .4 2, plunger .2], above: [wall cabinet .15, towel .2 2, picture .1, shelf .1]}
urinal: {size: [.4, .35, .65], at: [.45, .55], palette: white, models: [Urinal]}
bathtub: {size: [1.55, .76, .52], palette: white, words: [tub, bath tub, bath], like: [shower], models: [Bath], holds: [bottle .4 3, towel .15], above: [grab bar .3 2, soap dish .2], facing: [rug .3]}
shower: {size: [.9, .9, 2.0], palette: white, words: [shower stall, shower door, shower cabin], models: [Shower stall]}
shower curtain: {size: [1.1, .2, 1.8], at: [.15, .3], palette: fabric, general: [curtain], models: [Shower curtain]}
vanity: {size: [1.0, .55, .85], wide: [.6, 1.8], palette: wood, words: [bathroom vanity, bathroom counter, sink cabinet], general: [cabinet, counter], models: [Vanity], holds: [sink .95 2, bottle .4 3, cup .2 2, towel .2, soap dish .2, tissue box .1, toothbrush .1, hair dryer .08], above: [mirror .8, wall lamp .2], beside: [trash can .3]}
towel: {size: [.38, .12, .55], at: [.6, 1.3], palette: fabric, words: [bath towel, hand towel, washcloth], like: [clothes], models: [Towel]}
toilet paper: {size: [.13, .13, .12], at: [.5, .8], palette: white, words: [toilet paper roll, toilet roll, roll of toilet paper], general: [roll], shape: cylinder, models: [Toilet paper dispenser]}
grab bar: {size: [.7, .08, .07], at: [.8, 1.2], palette: metal, words: [handicap bar, rail, bar, towel rack, handrail], general: [bar, rail], shape: slab}
soap dispenser: {size: [.12, .11, .22], at: [1.0, 1.2], palette: white, words: [hand sanitizer], general: [dispenser], shape: slab}
paper towel dispenser: {size: [.32, .2, .38], at: [1.1, 1.3], palette: appliance, words: [towel dispenser, hand dryer], general: [dispenser], shape: slab}
soap dish: {size: [.14, .1, .06], at: [.8, 1.2], palette: white, words: [soap, soap bar], shape: slab}
plunger: {size: [.14, .14, .48], palette: tech, words: [toilet brush], models: [Toilet brush]}
toothbrush: {size: [.04, .04, .18], palette: any}
hair dryer: {size: [.22, .1, .22], palette: tech, words: [hair drier, blow dryer]}
scale: {size: [.32, .32, .05], palette: white, words: [bathroom scale], shape: slab}

# Electronics
tv: {size: [1.0, .13, .65], wide: [.6, 1.4], at: [1.0, 1.4], palette: tech, words: [television, television, flat screen tv, tv set], general: [screen], like: [monitor], models: [TV, "TV 16:9", Wall flat TV]}
monitor: {size: [.54, .19, .44], palette: tech, words: [computer monitor, computer screen, display], general: [screen, computer], like: [laptop], models: [Screen, Apple iMac 2004, TV]}
laptop: {size: [.35, .28, .2], palette: tech, words: [laptop computer, notebook computer, macbook], general: [computer], models: [Laptop, Apple iBook]}
keyboard: {size: [.44, .16, .04], palette: tech, words: [computer keyboard], shape: slab, models: [Keyboard]}
mouse: {size: [.07, .11, .04], palette: tech, words: [computer mouse], shape: ball}
computer tower: {size: [.2, .44, .43], palette: tech, words: [pc, desktop computer, cpu, computer case], general: [computer, tower], shape: slab}
printer: {size: [.48, .42, .32], palette: appliance, words: [scanner, fax machine], like: [copier], models: [Inkjet printer and scanner]}
copier: {size: [.85, .7, 1.15], palette: white, words: [copy machine, photocopier], general: [printer, machine], shape: cabinet}
telephone: {size: [.22, .21, .11], palette: tech, words: [phone, desk phone], like: [cell phone], models: [Phone]}
cell phone: {size: [.08, .15, .02], palette: tech, words: [smartphone, mobile phone, cellphone], general: [phone], shape: slab, models: [Apple iPhone]}
remote: {size: [.05, .19, .03], palette: tech, words: [remote control, tv remote, controller], shape: slab, models: [TV remote control]}
speaker: {size: [.22, .24, .38], palette: tech, words: [loudspeaker, stereo], models: [Speaker]}
headphones: {size: [.18, .17, .09], palette: tech, words: [headset], models: [Headphones]}
projector screen: {size: [2.2, .08, 1.5], at: [.8, 1.0], palette: white, general: [screen], shape: slab}
fan: {size: [.4, .28, .55], palette: appliance, words: [electric fan], models: [Table fan]}
vacuum cleaner: {size: [.32, .34, 1.05], palette: any, words: [vacuum]}
lamp: {size: [.32, .32, .55], palette: white, words: [table lamp, desk lamp, reading lamp], general: [light], like: [floor lamp], models: [Little lamp, Desk lamp, Pedestal vase lamp]}
floor lamp: {size: [.4, .4, 1.6], palette: white, words: [lamp, lamp, standing lamp], general: [lamp, light], models: [Lamp]}

# Loose things
plant: {size: [.55, .55, .95], wide: [.5, 2.0], palette: green, words: [potted plant, potted plant, houseplant, house plant, tree, flowers, flower pot], models: [Bamboo, Orchids, Succulent plant, Plant, Indoor plant, Decorative plant, Ficus, Yucca, Spathiphyllum, Little plant, Spider plant]}
trash can: {size: [.34, .3, .44], wide: [.7, 1.7], palette: bin, words: [trashcan, garbage can, trash bin, waste basket, wastebasket, garbage bin, dustbin, rubbish bin, waste bin], general: [bin, can, trash, garbage], like: [recycling bin, bucket], shape: bin, outlines: [round, rectangular], models: [Bullet trash can, Dustbin]}
recycling bin: {size: [.4, .34, .52], palette: bin, words: [recycle bin, recycling can], general: [bin, trash can], shape: bin, outlines: [round, rectangular], models: [Recycling bin]}
box: {size: [.42, .34, .3], wide: [.5, 1.7], palette: card, words: [cardboard box, carton, package, crate], like: [storage bin], models: [Cardboard box, Open cardboard box, Box], holds: [box .25]}
storage bin: {size: [.55, .4, .34], palette: any, words: [storage container, container, plastic bin, tote], general: [bin, box, container], shape: bin, holds: [storage bin .2]}
basket: {size: [.38, .32, .2], palette: wood, words: [fruit basket, wicker basket], like: [bowl, laundry hamper], shape: bin, outlines: [round, rectangular], models: [Shopping basket]}
laundry hamper: {size: [.46, .4, .6], palette: any, words: [hamper, laundry basket, clothes hamper], general: [basket], models: [Clothes basket]}
bucket: {size: [.3, .3, .32], palette: any, words: [pail], shape: cylinder}
backpack: {size: [.36, .27, .44], palette: fabric, words: [back pack, rucksack, book bag, school bag, knapsack], general: [bag, bag], like: [bag, suitcase], models: [Backpack]}
bag: {size: [.38, .22, .33], palette: fabric, words: [handbag, handbag, purse, tote bag, shopping bag, paper bag, duffel bag], general: [bag], models: [Handbag]}
suitcase: {size: [.45, .28, .66], palette: fabric, words: [luggage, briefcase], general: [bag, case], models: [Suitcase, Briefcase]}
pillow: {size: [.5, .3, .34], palette: fabric, words: [cushion, throw pillow, couch cushion], shape: cushion}
blanket: {size: [.7, .5, .14], palette: fabric, words: [throw, comforter, quilt], shape: cushion}
clothes: {size: [.45, .35, .2], at: [.8, 1.2], palette: fabric, words: [clothing, shirt, laundry, pile of clothes], like: [jacket], shape: cushion, models: [Folded clothes, Hanging clothes]}
jacket: {size: [.45, .22, .6], at: [.9, 1.2], palette: fabric, words: [coat, hoodie, sweater], general: [clothes], models: [Jacket]}
shoes: {size: [.27, .28, .13], palette: fabric, words: [shoe, sneakers, boots, slippers, pair of shoes], models: [Sneakers, Slippers]}
rug: {size: [1.1, .7, .02], palette: fabric, words: [carpet, mat, bath mat, doormat], shape: slab}
book: {size: [.24, .2, .14], wide: [.6, 2.5], palette: any, words: [books, books, notebook, binder, magazine, stack of books], shape: slab, models: [Book]}
paper: {size: [.3, .23, .03], palette: white, words: [papers, folder, document, newspaper], shape: slab}
bottle: {size: [.08, .08, .25], palette: any, words: [water bottle, wine bottle, shampoo bottle, spray bottle], models: [Spray bottle, Medicine bottle, Bottle, Wine bottle, Beer bottle]}
cup: {size: [.1, .09, .11], palette: any, words: [mug, mug, coffee cup, coffee mug], like: [wine glass], models: [Cup, Coffee cup, Coffee mug]}
wine glass: {size: [.08, .08, .18], palette: white, words: [glass], models: [Glass]}
bowl: {size: [.22, .22, .09], palette: any, words: [fruit bowl], general: [dish], like: [plate], models: [Bowl, Bowl with fruits]}
plate: {size: [.25, .25, .03], palette: white, general: [dish], shape: cylinder, models: [Plate]}
tray: {size: [.42, .3, .04], palette: wood, shape: slab, models: [Tray]}
vase: {size: [.16, .16, .32], palette: any, words: [jar, flower vase], models: [Vase, Pottery, Old jar]}
candle: {size: [.08, .08, .16], palette: white, shape: cylinder, models: [Candle]}
tissue box: {size: [.23, .12, .11], palette: any, words: [tissues, box of tissues], general: [box], shape: slab}
apple: {size: [.08, .08, .08], palette: red, general: [fruit], shape: ball}
banana: {size: [.19, .08, .05], palette: yellow, general: [fruit]}
orange: {size: [.08, .08, .08], palette: yellow, general: [fruit], shape: ball}
teddy bear: {size: [.3, .24, .35], palette: fabric, words: [stuffed animal, teddy, plush toy], general: [toy], models: [Teddy bear]}
ball: {size: [.24, .24, .24], palette: any, words: [sports ball, basketball, exercise ball], general: [toy], shape: ball, models: [Soccer ball]}
umbrella: {size: [.12, .12, .85], palette: fabric, models: [Umbrella]}
guitar: {size: [.38, .16, 1.0], palette: wood, words: [guitar case], general: [instrument], models: [Electric guitar]}
bicycle: {size: [1.7, .5, 1.0], palette: any, words: [bike], models: [Bicycle, Bike]}
ladder: {size: [.48, .6, 1.5], palette: metal, words: [step ladder], models: [Step ladder]}
broom: {size: [.28, .1, 1.3], palette: any, words: [mop], models: [Broom]}
dumbbell: {size: [.32, .13, .13], palette: tech, words: [weights]}
object: {size: [.3, .25, .3], wide: [.4, 2.0], at: [.8, 1.6], palette: any, words: [decoration, statue, ornament], shape: slab, models: [Aquarium, Barrel, Bread box, Cactus, Camera, Crate, Cuckoo clock, Deep fryer, Doll, Doll house, Drill, Gift, Hat, Helmet, Intercom, Japanese lantern, Letter tray, Mini stereo, Mixer, Penbox, Radio, Rocking horse, Safe, Shopping basket, Skateboard, Sleeping bag, Toy train, Utensils pot, Video projector, Wood toy, Xylophone]}

# Structure
wall: {size: [1, .1, 2.5], palette: white, shape: slab}
floor: {size: [1, 1, .04], palette: wood, words: [ground], shape: slab}
ceiling: {size: [1, 1, .04], palette: white, shape: slab}
