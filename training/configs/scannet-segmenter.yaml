# The RGB-D head on views of ScanNet's training scans.
command: segmenter
scannet: data/scannet
scenes: data/scannet/scannetv2_train.txt
batch: 8
epochs: 20
out: runs/scannet-segmenter
