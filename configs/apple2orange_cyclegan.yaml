# The CycleGAN paper's full recipe on apple2orange.
model: cyclegan
dataset_folder: data/apple2orange
output_dir: runs/apple2orange_cyclegan
domain_a: apple
domain_b: orange

generator_width: 64
generator_blocks: 9
discriminator_width: 64
discriminator_layers: 3

train_img_prep: resize_and_crop
load_size: 286
crop_size: 256
train_batch_size: 1

max_train_epochs: 200
learning_rate: 2.0e-4
lr_scheduler: linear
lr_decay_start: 0.5
seed: 42

lambda_gan: 1
lambda_cycle: 10
lambda_idt: 5
pool_size: 50
granular_mode: none

checkpointing_steps: 500
viz_freq: 500
