# FROST's study: bdd100k_day_night, without masks. It trains on every training
# picture, and its last checkpoint is scored at the test pictures' own size.
model: turbo
pretrained_model_name_or_path: stabilityai/sd-turbo
dataset_folder: data/bdd100k_day_night
output_dir: runs/frost/bdd100k_day_night_baseline
domain_a: day
domain_b: night
prompt_a: a daytime street driving scene
prompt_b: a nighttime street driving scene

granular_mode: none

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
