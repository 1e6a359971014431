# The second part of the bundled summer2winter's training. After the first:
#   frost train configs/summer2winter_fast_2.yaml --resume
model: fast
dataset_folder: data/summer2winter_yosemite
output_dir: runs/summer2winter_fast
domain_a: summer
domain_b: winter

pretrained_critic: true
lambda_gan: 2
lambda_change: 0.1
lambda_cycle: 0
granular_mode: none
load_size: 192
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 13000
lr_decay_start: 0.75
