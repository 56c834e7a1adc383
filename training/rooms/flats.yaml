# Which rooms a building has, as "type chance [most]". Those under `open plan` may have no wall between them.
buildings:
  flat:
    open plan: [kitchen 1, dining room .25, living room 1]
    closed: [bedroom 1 3, bathroom 1 2, office .4, store room .25]
  workplace:
    open plan: [kitchenette .6, lounge .8, open office .3]
    closed: [office 1 4, meeting room .8 2, bathroom .6 2, store room .4]
# In the form of recipes.yaml. `name` is the place's, where that is not the recipe's.
recipes:
  kitchenette:
    name: kitchen
    side: [1.8, 4.0]
    backed: [counter 1 2, refrigerator .5, mini fridge .2, cabinet .4 2, recycling bin .3 2, water cooler .15]
    free: []
    hung: [wall cabinet .6 3, shelf .25 2, paper towel dispenser .2]
  lounge:  # without its counter, which is a kitchenette here
    side: [4.5, 9.5]
    backed: [couch .8 3, armchair .6 5, plant .6 4, bench .2 2, vending machine .08 2, recycling bin .3 3, cabinet .3 2, end table .3 3, water cooler .08]
    free: [table .85 4, armchair .4 4, coffee table .4 3, ottoman .2 4, stool .15 4]
    hung: [picture .5 4, tv .2, window .4 4]
  open office:
    name: office
    side: [8.0, 18.0]
    backed: [desk .9 8, file cabinet .6 6, bookshelf .4 4, cabinet .4 3, copier .5, recycling bin .4 3, plant .5 4]
    free: [desk .99 8, desk .9 8, desk .9 8, desk .7 8, table .3, divider .3 4]
    hung: [whiteboard .7 4, window .7 6, bulletin board .2]
  hallway:
    backed: [shoes .5 4, coat rack .4, bench .25, cabinet .25, umbrella .15, plant .2 2]
    free: [rug .3]
    hung: [jacket .35 3, mirror .3, picture .3 3, light switch .3 2]
  dining room:
    side: [3.2, 5.0]
    backed: [cabinet .6 2, plant .3 2, chair .3 2, floor lamp .15, bookshelf .1]
    free: [table 1]
    hung: [picture .4 3, curtain .3 2, mirror .1, shelf .1]
