# InstanceRefer on ScanRefer, with the settings of its section 4.1.
command: grounder
preset: paper
scannet: data/scannet
descriptions: data/scannet/ScanRefer_filtered_train.json
instances: predicted
predictions: data/scannet/pointgroup
glove: data/glove.6B.300d.txt
optimizer: adam
learning_rate: 0.0005
weight_decay: 0
decay: 0.9
decay_epochs: 10
batch: 32
per_scan: 1
epochs: 30
out: runs/paper-scanrefer
