# AI2-THOR's object types, where their words are not our name for the class. Other types keep their own words.
names:
  ArmChair: armchair
  BasketBall: ball
  Boots: shoes
  CoffeeMachine: coffee maker
  CounterTop: counter
  Curtains: curtain
  Desktop: computer tower
  Footstool: stool
  Fridge: refrigerator
  GarbageCan: trash can
  HousePlant: plant
  Pan: pot
  ShelvingUnit: bookshelf
# What it lists as objects of their own, and we map as part of a whole. A drawer's whole is any of the cabinet family.
parts:
  bathtub basin: bathtub
  drawer: cabinet
  shower glass: shower
  shower head: shower
  sink basin: sink
  stove burner: stove
  stove knob: stove
# What iTHOR's rooms have, and their metadata leaves out.
unlisted: [wall, ceiling, door, rug, stove, dishwasher, range hood, shower, ceiling light, power outlet, radiator,
           fireplace, stairs]
