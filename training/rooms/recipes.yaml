# What each type of room holds, as "kind chance [most]". Companions come with their owner (kinds.yaml).
#   side: range of a wall's length; backed: stands against a wall; free: stands anywhere; hung: on a wall
every room:
  hung: [door .92 2, door frame .3 2, window .6 3, picture .35 4, light switch .12, power outlet .06 2, sign .06 2, clock .08, object .3 3, radiator .12 2, fire extinguisher .03]
  backed: [trash can .35 3, box .2 4, object .3 3, plant .12 3, backpack .12 2, bag .08 2, fan .04, vacuum cleaner .02, broom .02, ladder .01, bucket .03, umbrella .02, column .03 2, stairs .02]
living room:
  weight: 4
  side: [3.6, 7.5]
  backed: [couch .95 3, tv stand .5, armchair .5 3, bookshelf .35 3, cabinet .35 2, floor lamp .4 2, plant .5 4, end table .3 2, piano .08, fireplace .1, desk .15, guitar .06, speaker .08 2, bicycle .04, shoes .1 3]
  free: [table .4, armchair .3 2, ottoman .2 2, couch .15, stool .1 3, ball .04, chair .2 2]
  hung: [curtain .4 4, picture .5 4, tv .15, shelf .2 3, mirror .12, blinds .08 2]
bedroom:
  weight: 4
  side: [3.0, 5.8]
  backed: [bed 1 2, desk .6 2, dresser .55 2, wardrobe .4 2, bookshelf .25 2, laundry hamper .2 2, armchair .2, floor lamp .2 2, suitcase .2 2, shoes .3 4, mini fridge .12, storage bin .2 3, cabinet .2 2, guitar .06, couch .1, dumbbell .04 2]
  free: [backpack .3 2, chair .2 2, clothes .2 2, ottoman .08, rug .08]
  hung: [curtain .4 3, mirror .25 2, shelf .25 3, towel .15 2, jacket .15 2, clothes .1 2, blinds .08, tv .08]
office:
  weight: 4
  side: [3.0, 8.0]
  backed: [desk 1 5, file cabinet .45 4, bookshelf .45 4, cabinet .4 3, copier .15, recycling bin .3 2, couch .15, table .25 2, coat rack .06, mini fridge .06, cart .06, water cooler .05]
  free: [table .35, desk .3 4, office chair .35 3, divider .1 2, backpack .15 2]
  hung: [whiteboard .6 3, bulletin board .12, shelf .2 3, blinds .12 3, wall cabinet .15 3]
meeting room:
  weight: 2
  side: [4.0, 9.0]
  backed: [chair .5 7, cabinet .3 2, table .4 3, recycling bin .3 2, bookshelf .15 4, cart .08]
  free: [table 1 5, office chair .2 3, chair .3 4]
  hung: [whiteboard .7 3, blackboard .2 2, tv .35, projector screen .15, window .5 4]
lounge:
  weight: 2
  side: [4.5, 9.5]
  backed: [couch .8 3, armchair .6 5, plant .6 4, counter .4, bench .2 2, vending machine .08 2, recycling bin .3 3, cabinet .3 2, end table .3 3, water cooler .08]
  free: [table .85 4, armchair .4 4, coffee table .4 3, ottoman .2 4, stool .15 4]
  hung: [picture .5 4, tv .2, door .4 2, window .4 4]
kitchen:
  weight: 2
  side: [2.8, 6.0]
  backed: [counter 1 3, refrigerator .7, stove .5, cabinet .7 4, recycling bin .3 2, trash can .5 2, dishwasher .2, water cooler .06]
  free: [table .55, stool .2 4, counter .1]
  hung: [wall cabinet .8 4, shelf .25 2, towel .15 2, paper towel dispenser .12]
bathroom:
  weight: 3
  side: [1.9, 3.8]
  backed: [toilet .95 2, vanity .6, bathtub .55, shower .25, cabinet .15, scale .08, laundry hamper .08]
  free: [rug .15]
  hung: [towel .8 5, sink .4 3, shower curtain .4, toilet paper .6 3, grab bar .3 3, mirror .3 2, soap dispenser .2 2, paper towel dispenser .2 2, urinal .06 3, shelf .2 2, wall cabinet .15]
store room:
  weight: 1
  side: [2.4, 5.5]
  backed: [bookshelf .6 4, box .8 7, storage bin .5 5, cabinet .5 4, washing machine .35 3, dryer .3 3, copier .25 2, counter .25, suitcase .15 3, cart .15, bicycle .08 2]
  free: [box .4 4, table .2, basket .15 2]
  hung: [shelf .6 4, wall cabinet .3 3, clothes .2 3]
