extern "C" __global__ void sines(double* values, int items) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < items) values[i] = sin(values[i]);
}
