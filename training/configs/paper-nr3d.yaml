# InstanceRefer on Nr3D, with the same settings. For Sr3D, change `descriptions` and `out`.
command: grounder
preset: paper
network: {use_glp: false} # section 4.2: AP and RP alone, since the benchmark gives instances and no room
scannet: data/scannet
descriptions: data/scannet/nr3d.csv
scenes: data/scannet/scannetv2_train.txt
instances: true-masks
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
out: runs/paper-nr3d
