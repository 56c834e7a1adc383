# Every shipped weight file, from nothing, into runs/shipped. The same command resumes.
- {command: shapes, out: runs/shipped/shapes}
- &grounder
  {command: grounder, shapes: runs/shipped/shapes/bank.pt, out: runs/shipped/grounder-1}
- {<<: *grounder, start_from: runs/shipped/grounder-1/grounder.safetensors, out: runs/shipped/grounder-2,
   steps: 1000, learning_rate: 0.0012, drills: 0.35, seed: 1}
- {<<: *grounder, start_from: runs/shipped/grounder-2/grounder.safetensors, out: runs/shipped/grounder-3,
   steps: 3000, learning_rate: 0.002, drills: 0.2, seed: 2}
- {<<: *grounder, start_from: runs/shipped/grounder-3/grounder.safetensors, out: runs/shipped/grounder-4,
   steps: 1250, learning_rate: 0.0007, drills: 0.05, seed: 3}
- {<<: *grounder, start_from: runs/shipped/grounder-4/grounder.safetensors, out: runs/shipped/grounder-5,
   steps: 5000, learning_rate: 0.0015, drills: 0.08, seed: 4}
- {<<: *grounder, start_from: runs/shipped/grounder-5/grounder.safetensors, out: runs/shipped/grounder-6,
   steps: 2000, learning_rate: 0.0008, drills: 0.05, seed: 5}
- {<<: *grounder, start_from: runs/shipped/grounder-6/grounder.safetensors, out: runs/shipped/grounder-7,
   steps: 1500, learning_rate: 0.0005, drills: 0.03, seed: 6}
- {command: average, first: runs/shipped/grounder-6/grounder.safetensors,
   second: runs/shipped/grounder-7/grounder.safetensors, out: runs/shipped/grounder.safetensors}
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
- {command: mapping, out: runs/shipped/mapping.safetensors}
