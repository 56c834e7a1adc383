# The shipped grounder, fine-tuned on ScanRefer. The result falls under ScanRefer's non-commercial licence.
command: grounder
preset: robot
start_from: refer_nodes/weights/grounder.safetensors
scannet: data/scannet
descriptions: data/scannet/ScanRefer_filtered_train.json
learning_rate: 0.0007
batch: 32
epochs: 3
out: runs/robot-scanrefer
