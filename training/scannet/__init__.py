"""ScanNet, and the benchmarks on it: ScanRefer, Nr3D and Sr3D."""
