# PointGroup on ScanNet's training scans, wider than the shipped one and on whole rooms.
command: pointgroup
scannet: data/scannet
scenes: data/scannet/scannetv2_train.txt
network: {channels: [32, 64, 96, 128, 160], grouping: 0} # the paper's clustering and ScoreNet
batch: 150000 # points
learning_rate: 0.001
epochs: 128
out: runs/scannet-pointgroup
