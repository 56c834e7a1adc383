# The classes that perception names, by family. Views that disagree within a family are taken for one object.
#   size  generous bounds in metres: the least of its longest side, the most of its length, the most of its height
#   is    standing: reaches the floor; raised: is off it; flat: lies in a wall; glazed: has a front that returns no depth;
#         wall-like, floor-like: lies in that plane; pictorial: may show people;
#         leafy: looks grey against a window; passable: a robot may go through it; recessed: may be set into a wall
#   least_depth  as in families.yaml
#   also  other names, by which it is recognised too, and by which detectors may report it
structure:
  wall: {is: wall-like pictorial, also: [bare wall, tiled wall, pillar, column]}
  floor: {is: floor-like, also: [wooden floor, carpeted floor, tiled floor]}
  ceiling: {}
chair:
  chair: {size: [.35, 1.3, 1.5], is: standing, also: [dining chair]}
  office chair: {size: [.45, 1.2, 1.5], is: standing, also: [swivel chair]}
  armchair: {size: [.55, 1.4, 1.4], is: standing}
  stool: {size: [.3, .8, 1.2], is: standing, also: [bar stool]}
couch:
  couch: {size: [.9, 5, 1.5], is: standing, least_depth: .75, also: [sofa]}
  ottoman: {size: [.35, 1.4, .65], is: standing, also: [pouf]}
bench:
  bench: {size: [.6, 4, 1.2], is: standing}
bed:
  bed: {size: [1.1, 3.2, 2.2], is: standing, least_depth: .9, also: [mattress]}
table:
  table: {size: [.5, 8, 1.3], is: standing, least_depth: .55, also: [dining table, conference table]}
  desk: {size: [.7, 5, 1.7], is: standing, least_depth: .55}
  coffee table: {size: [.45, 1.8, .62], is: standing}
  end table: {size: [.3, .9, .85], is: standing, also: [side table]}
  pool table: {size: [1.4, 3.2, 1.1], is: standing}
cabinet:
  cabinet: {size: [.45, 6, 2.8], is: standing, also: [cupboard, sideboard, kitchen cabinet]}
  counter: {size: [.7, 7, 1.25], is: standing, also: [kitchen counter, kitchen island]}
  wall cabinet: {size: [.45, 6, 1.5], is: raised}
  file cabinet: {size: [.45, 1.5, 1.6], is: standing}
  dresser: {size: [.55, 2.2, 1.6], is: standing, also: [chest of drawers]}
  nightstand: {size: [.3, .9, .9], is: standing}
  wardrobe: {size: [1.4, 4, 2.8], is: standing, also: [locker]}
  tv stand: {size: [.6, 3, .9], is: standing}
  vanity: {size: [.5, 3, 1.2], is: standing, also: [bathroom vanity]}
shelf:
  bookshelf: {size: [.6, 6, 2.9], is: standing, also: [bookcase]}
  shelf: {size: [.4, 5, 2.6], also: [wall shelf, shelving rack]}
door:
  door: {size: [1.2, 2.2, 2.9], is: standing flat wall-like passable recessed, also: [doorway, door frame, glass door, elevator door]}
window:
  window: {size: [.4, 7, 3.2], is: flat recessed}
  blinds: {size: [.5, 6, 3], is: flat recessed, also: [window blinds]}
curtain:
  curtain: {size: [.7, 7, 3.3]}
  shower curtain: {size: [.9, 2.5, 2.5]}
picture:
  picture: {size: [.15, 3, 2.4], is: flat wall-like pictorial, also: [painting, framed picture, framed photograph]}
  poster: {size: [.3, 2.5, 2.4], is: flat}
  sign: {size: [.1, 1.3, 1], is: flat pictorial, also: [paper notice, exit sign, calendar]}
board:
  whiteboard: {size: [.5, 6, 2.1], is: flat wall-like}
  blackboard: {size: [.5, 7, 2], is: flat}
  bulletin board: {size: [.45, 3.5, 1.8], is: flat raised pictorial}
  projector screen: {size: [1.2, 5, 3], is: flat raised}
mirror:
  mirror: {size: [.3, 4, 2.4], is: flat pictorial}
screen:
  tv: {size: [.45, 2.4, 1.4], is: glazed pictorial, also: [television]}
  monitor: {size: [.25, 1.1, .8], is: glazed pictorial, also: [computer monitor]}
laptop:
  laptop: {size: [.15, .7, .5], is: glazed}
lamp:
  lamp: {size: [.15, .9, 1.1], also: [table lamp, desk lamp, wall lamp]}
  floor lamp: {size: [1, 1.5, 2.3], is: standing}
  ceiling light: {size: [.15, 2.5, 1.3], is: raised, also: [pendant light]}
plant:
  plant: {size: [.15, 3.5, 3.2], is: leafy, also: [potted plant, houseplant]}
  flowers: {size: [.12, 1, 1.2]}
  vase: {size: [.08, .8, 1.3]}
bin:
  trash can: {size: [.2, 1, 1.3], is: standing, also: [garbage bin]}
  recycling bin: {size: [.25, 1, 1.3], is: standing}
  bucket: {size: [.15, .6, .6]}
  laundry hamper: {size: [.35, .9, 1.1]}
box:
  box: {size: [.12, 1.4, 1.4]}
  storage bin: {size: [.2, 1.1, .9], also: [plastic crate]}
  tissue box: {size: [.08, .35, .25]}
dish:
  basket: {size: [.15, 1, .6], also: [wicker basket]}
  bowl: {size: [.06, .6, .3]}
  plate: {size: [.1, .5, .25]}
  tray: {size: [.2, .8, .2]}
  pot: {size: [.12, .6, .4], also: [cooking pot, frying pan]}
  dish rack: {size: [.25, 1.4, .8]}
cup:
  cup: {size: [0, .3, .3], also: [mug]}
  wine glass: {size: [0, .3, .35]}
bottle:
  bottle: {size: [0, .45, .6]}
  soap dispenser: {size: [.08, .3, .4]}
bag:
  backpack: {size: [.15, .9, .9]}
  bag: {size: [.12, .9, .9], also: [handbag, plastic bag]}
  suitcase: {size: [.3, 1.1, 1.2]}
soft:
  pillow: {size: [.2, 1.1, .8], also: [cushion]}
  blanket: {size: [.35, 2.4, 1]}
  towel: {size: [.2, 1.2, 1.4]}
  clothes: {size: [.2, 2, 1.7]}
  jacket: {size: [.35, 1, 1.4]}
fridge:
  refrigerator: {size: [.45, 1.6, 2.4], is: standing, also: [mini fridge]}
  vending machine: {size: [1.3, 1.6, 2.2], is: standing}
oven:
  stove: {size: [.45, 1.4, 1.6], is: glazed, also: [oven]}
  microwave: {size: [.25, 1, .7], is: glazed}
  dishwasher: {size: [.5, .9, 1.05], is: standing}
washer:
  washing machine: {size: [.5, 1, 1.3]}
  dryer: {size: [.5, 1, 1.3], also: [tumble dryer]}
appliance:
  coffee maker: {size: [.18, .7, .7], also: [espresso machine]}
  toaster: {size: [.12, .7, .5]}
  kettle: {size: [.12, .4, .4]}
  blender: {size: [.2, .4, .6]}
printer:
  printer: {size: [.25, 1, .8]}
  copier: {size: [.7, 1.7, 1.6], is: standing, also: [photocopier]}
toilet:
  toilet: {size: [.35, 1.1, 1.1], is: standing}
  urinal: {size: [.3, .7, 1.2]}
bath:
  bathtub: {size: [.9, 2.4, .9], is: standing, least_depth: .7}
  shower: {size: [1.3, 2.2, 2.6], is: standing, also: [shower stall]}
paper roll:
  toilet paper: {size: [.06, .35, .35]}
  paper towel roll: {size: [.15, .35, .45]}
# Each of these is a family of its own.
alone:
  sink: {size: [.22, 1.6, 1.1], is: raised, also: [washbasin]}
  radiator: {size: [.4, 4, 1.9], is: recessed}
  range hood: {size: [.45, 1.3, 1.3], is: raised}
  fireplace: {size: [.7, 2.6, 2.2], is: standing}
  stairs: {size: [.9, 6, 3.5], is: standing}
  piano: {size: [.9, 2.8, 1.9], is: standing}
  cart: {size: [.5, 1.4, 1.5], is: standing, also: [trolley]}
  coat rack: {size: [.9, 2, 2.2]}
  ladder: {size: [.7, 1.6, 3]}
  bicycle: {size: [.9, 2.1, 1.4]}
  treadmill: {size: [1.1, 2.4, 1.7], is: standing}
  water cooler: {size: [.7, .7, 1.7], is: standing}
  air conditioner: {size: [.5, 1.4, 1], is: raised}
  fire extinguisher: {size: [.25, .45, .9]}
  paper towel dispenser: {size: [.2, .55, .65], is: raised}
  light switch: {size: [.05, .3, .3], is: flat raised, also: [thermostat]}
  power outlet: {size: [.05, .35, .3], is: flat}
  clock: {size: [.06, .9, .9]}
  fan: {size: [.2, 1.5, 1.6]}
  vacuum cleaner: {size: [.3, .9, 1.4]}
  broom: {size: [.7, .8, 1.7]}
  umbrella: {size: [.25, 1.3, 1.3]}
  guitar: {size: [.6, 1.2, 1.3]}
  speaker: {size: [.1, .7, 1.3]}
  computer tower: {size: [.25, .7, .7]}
  keyboard: {size: [.1, .8, .3]}
  mouse: {size: [0, .25, .2], also: [computer mouse]}
  telephone: {size: [.1, .4, .35]}
  cell phone: {size: [0, .25, .22]}
  remote: {size: [0, .35, .25], also: [remote control]}
  headphones: {size: [.1, .35, .35]}
  book: {size: [0, 1.2, .6], also: [books]}
  paper: {size: [.15, .7, .15], also: [sheet of paper]}
  shoes: {size: [.15, .8, .5]}
  rug: {size: [.5, 4.5, .12], is: floor-like}
  teddy bear: {size: [.1, .9, .9], also: [stuffed toy]}
  ball: {size: [.05, .8, .8], also: [sports ball]}
  candle: {size: [.05, .25, .45]}
  cutting board: {size: [.2, .6, .5]}
  apple: {size: [0, .25, .2]}
  orange: {size: [0, .25, .2], also: [orange fruit]}
  banana: {size: [0, .35, .25]}
  toothbrush: {size: [0, .3, .3]}
  hair dryer: {size: [.1, .4, .4], also: [hair drier]}
  scissors: {size: [0, .35, .3]}
  cutlery: {size: [0, .4, .4], also: [fork, knife, spoon]}
  food: {size: [0, .5, .35], also: [sandwich, pizza, cake, donut, hot dog, carrot, broccoli]}
