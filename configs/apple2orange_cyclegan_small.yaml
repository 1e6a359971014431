# CycleGAN at a quarter of the width, for a laptop.
model: cyclegan
dataset_folder: data/apple2orange
output_dir: runs/apple2orange_cyclegan_small
domain_a: apple
domain_b: orange

generator_width: 16
generator_blocks: 6
discriminator_width: 24
discriminator_layers: 3

train_img_prep: resize_and_crop
load_size: 180
crop_size: 160
train_batch_size: 1

max_train_steps: 24000
learning_rate: 3.0e-4
lr_scheduler: linear
lr_decay_start: 0.5
seed: 42

lambda_gan: 1
lambda_cycle: 10
lambda_idt: 2.5
pool_size: 50
granular_mode: fuzzy
lambda_granular: 0.5

checkpointing_steps: 500
viz_freq: 1000
