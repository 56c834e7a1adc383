string text
# The same as one noun phrase: "the red backpack on the beige couch".
string phrase
float64 confidence
# Whether the grounder finds this object from `text`.
bool unique
# Without its cloud.
Object object
# Whether the object is in the latest keyframe; if so, `region` is where.
bool in_view
Region region
