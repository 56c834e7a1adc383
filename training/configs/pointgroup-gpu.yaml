# A larger PointGroup than the shipped one, on generated scans, for one GPU and 16 cores.
command: pointgroup
network: {channels: [32, 48, 64, 96, 128], depth: 2, head: 128}
rooms: 9000
steps: 27000
batch: 300000 # points
learning_rate: 0.002
optimizer: muon
weight_decay: 0.05
workers: 14
checkpoint_steps: 2000
out: runs/pointgroup-gpu
