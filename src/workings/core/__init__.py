"""What every layer stands on: kernels, jobs, progress, errors, the model file and the registry."""
