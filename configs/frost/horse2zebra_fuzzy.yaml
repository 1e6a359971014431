# FROST's study: horse2zebra, with fuzzy masks. It trains on every training
# picture, and its last checkpoint is scored at the test pictures' own size.
model: turbo
pretrained_model_name_or_path: stabilityai/sd-turbo
dataset_folder: data/horse2zebra
output_dir: runs/frost/horse2zebra_fuzzy
domain_a: horse
domain_b: zebra
prompt_a: a horse
prompt_b: a zebra

granular_mode: fuzzy
lambda_granular: 0.1

train_img_prep: resize_286_randomcrop_256x256_hflip
val_img_prep: no_resize
train_batch_size: 1
max_train_steps: 2000
learning_rate: 1.0e-5
seed: 42

lora_rank_unet: 128
lora_rank_vae: 4
lambda_gan: 0.5
lambda_cycle: 1
lambda_cycle_lpips: 10
lambda_idt: 1
lambda_idt_lpips: 1
