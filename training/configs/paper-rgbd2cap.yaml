# RGBD2Cap on ScanRefer's viewpoints, with the settings of its section 4.3.
command: paper-captioner
preset: paper
scannet: data/scannet
descriptions: data/scannet/ScanRefer_filtered_train.json
viewpoints: data/scannet/annotated_cameras
optimizer: adam
learning_rate: 0.0005
weight_decay: 0.0001
batch: 14
epochs: 100
out: runs/paper-rgbd2cap
