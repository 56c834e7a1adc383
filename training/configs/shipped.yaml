# Every shipped weight file, from nothing, into runs/shipped. The same command resumes.
- {command: shapes, out: runs/shipped/shapes}
# The shipped file went on from earlier weights: see its card.
- {command: grounder, shapes: runs/shipped/shapes/bank.pt, optimizer: muon, learning_rate: 0.002, steps: 16000,
   drills: 0.06, out: runs/shipped/grounder, export: runs/shipped/grounder.safetensors}
- {command: parser, out: runs/shipped/parser, export: runs/shipped/parser.safetensors}
- {command: captioner, out: runs/shipped/captioner, export: runs/shipped/captioner.safetensors}
- {command: segmenter, out: runs/shipped/segmenter, export: runs/shipped/segmenter.safetensors,
   rooms: 1250, steps: 10000, learning_rate: 0.002, precision: bf16-mixed, network: {dim: 192, edge_dim: 64, rounds: 5}}
# The shipped file's first stage had plainer rooms than today's: see its card.
- {command: pointgroup, rooms: 900, steps: 10000, network: {grouping: 0, cores: true}, out: runs/shipped/pointgroup-1}
- {command: pointgroup, start_from: runs/shipped/pointgroup-1/pointgroup.safetensors, network: {grouping: 128},
   rooms: 400, steps: 3000, optimizer: muon, learning_rate: 0.002, weight_decay: 0.05,
   out: runs/shipped/pointgroup-2, export: runs/shipped/pointgroup.safetensors}
- {command: scan-up, out: runs/shipped/scan-up, export: runs/shipped/scan-up.safetensors}
- {command: names, out: runs/shipped/names.safetensors}
- {command: former-namer, out: runs/shipped/former-namer.safetensors}
- {command: mapping, out: runs/shipped/mapping.safetensors}
