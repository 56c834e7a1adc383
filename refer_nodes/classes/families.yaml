# What holds for every class of a family in classes.yaml. Lengths are in metres.
#   is            bulky: never as flat as a wall; top: its level top may be all that is seen;
#                 depicts: what lies flat in it is only pictured; open: what it carries is on it, even below its top;
#                 stemmed: its top may stand on a stem that is too thin for a depth camera
#   legs          how far above the floor what is seen of a standing one may begin
#   seen_share    how little of its least size may be seen of a whole one
#   least_*       below its height, length (longer side) or thickness (shorter side), it is something else;
#                 its box is grown to its width, and backwards to its depth
chair: {is: open bulky, least_height: .45, least_width: .42}
couch: {is: open bulky, least_height: .3}
bench: {is: open bulky}
bed: {is: open bulky, least_thickness: .18}
table: {is: open bulky top, least_thickness: .18, legs: 1.0}
cabinet: {least_depth: .33}
shelf: {is: open, least_depth: .22}
door: {least_height: 1.2, least_length: .45}
picture: {is: depicts}
screen: {least_height: .15}
lamp: {is: stemmed, legs: 1.6, seen_share: .25}
plant: {is: bulky stemmed}
cup: {is: bulky}
bottle: {is: bulky}
bag: {is: bulky}
fridge: {least_height: .45, least_depth: .5}
oven: {least_depth: .33}
washer: {least_depth: .5}
toilet: {is: open bulky, least_height: .3, least_width: .35}
