package hub

// The pretrained networks that training and evaluation build on.
var (
	SDTurbo = Source{
		Name: "sd-turbo", Purpose: "the base of turbo models", Location: "stabilityai/sd-turbo",
		Licence: "Stability AI Community License, which limits commercial use",
		Files: []File{
			{"tokenizer/vocab.json"}, {"tokenizer/merges.txt"}, {"tokenizer/special_tokens_map.json"},
			{"scheduler/scheduler_config.json"},
			{"text_encoder/config.json"}, withHalf("text_encoder/model"),
			{"vae/config.json"}, withHalf("vae/diffusion_pytorch_model"),
			{"unet/config.json"}, withHalf("unet/diffusion_pytorch_model"),
		},
	}
	CLIP = Source{
		Name: "clip", Purpose: "the turbo recipe's discriminator", Location: "openai/clip-vit-base-patch32",
		Licence: "MIT", Files: transformersFiles,
	}
	VGG16 = Source{
		Name: "vgg16", Purpose: "the features of LPIPS", Location: "timm/vgg16.tv_in1k",
		Licence: "BSD-3-Clause", Files: []File{{"model.safetensors"}},
	}
	LPIPS = Source{
		Name: "lpips", Purpose: "the channel weights of LPIPS", Licence: "BSD-2-Clause",
		Location: "https://raw.githubusercontent.com/richzhang/PerceptualSimilarity/master/lpips/weights/v0.1/vgg.pth",
		Files:    []File{{"vgg.pth"}}, SHA256: "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868",
	}
	Inception = Source{
		Name: "inception", Purpose: "FID and KID", Licence: "Apache-2.0",
		Location: "https://github.com/mseitzer/pytorch-fid/releases/download/fid_weights/pt_inception-2015-12-05-6726825d.pth",
		// By PyTorch's convention the name ends in the beginning of the digest.
		Files: []File{{"pt_inception-2015-12-05-6726825d.pth"}}, SHA256: "6726825d",
	}
	DINO = Source{
		Name: "dino", Purpose: "DINO-Struct", Location: "facebook/dino-vitb8",
		Licence: "Apache-2.0", Files: transformersFiles[1:],
	}
	DINOv2 = Source{
		Name: "dinov2", Purpose: "the DINOv2 scores", Location: "facebook/dinov2-small",
		Licence: "Apache-2.0", Files: transformersFiles[1:],
	}
	ResNet18 = Source{
		Name: "resnet18", Purpose: "the fast recipe's discriminator", Location: "timm/resnet18.a1_in1k",
		Licence: "Apache-2.0", Files: []File{{"model.safetensors"}},
	}
)

// Networks lists the pretrained networks.
var Networks = []Source{SDTurbo, CLIP, VGG16, LPIPS, Inception, DINO, DINOv2, ResNet18}

var transformersFiles = []File{{"config.json"}, {"model.safetensors", "pytorch_model.bin"}}

// withHalf accepts the float16 copy of a weight file where the float32 one is absent.
func withHalf(stem string) File { return File{stem + ".safetensors", stem + ".fp16.safetensors"} }
