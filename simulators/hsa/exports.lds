{
  global:
    hsa_*;
    sunda_hsa_sim_*;
  local:
    *;
};
