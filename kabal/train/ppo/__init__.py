"""PPO over afterstates: the env, the policy and the optimiser that MaskablePPO is given."""
