"""Where problems come from: files, benchmarks and generated families; their splits and their audit."""
