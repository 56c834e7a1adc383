# Where an object is in an image, in pixels.
string id
float64 left
float64 top
float64 right
float64 bottom
