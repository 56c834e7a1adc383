string text
float64 confidence
# Without its cloud.
Object object
# Whether the object is in the latest keyframe; if so, `region` is where.
bool in_view
Region region
