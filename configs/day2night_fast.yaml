# The bundled day2night model; day2night_fast_2.yaml finishes it.
# Its card, in model/bundled, says which BDD100K frames it saw.
model: fast
dataset_folder: data/day2night
domain_a: day
domain_b: night

pretrained_critic: true
lambda_gan: 2
lambda_change: 0.2
lambda_cycle: 2
granular_mode: fuzzy
lambda_granular: 0.5
load_size: 192
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 4000
