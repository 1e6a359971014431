package vision

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"frost/model/nn"
	"frost/model/weights"
)

// Tensors is a state dict.
type Tensors = map[string]weights.Tensor

// toCLIP turns the names of transformers' ViT and DINOv2, and of timm and the
// original DINO, into CLIP's. At each position the first match wins.
var toCLIP = strings.NewReplacer(
	"vision_model.", "",
	"embeddings.cls_token", "embeddings.class_embedding",
	"cls_token", "embeddings.class_embedding",
	"embeddings.position_embeddings", "embeddings.position_embedding.weight",
	"pos_embed", "embeddings.position_embedding.weight",
	"patch_embeddings.projection", "patch_embedding",
	"patch_embed.proj", "embeddings.patch_embedding",
	"encoder.layer.", "encoder.layers.",
	"blocks.", "encoder.layers.",
	".norm1", ".layer_norm1",
	".norm2", ".layer_norm2",
	".layernorm_before", ".layer_norm1",
	".layernorm_after", ".layer_norm2",
	".attention.attention.query", ".self_attn.q_proj",
	".attention.attention.key", ".self_attn.k_proj",
	".attention.attention.value", ".self_attn.v_proj",
	".attention.output.dense", ".self_attn.out_proj",
	".attn.proj", ".self_attn.out_proj",
	".intermediate.dense", ".mlp.fc1",
	".output.dense", ".mlp.fc2",
	".layer_scale1.lambda1", ".self_attn.out_proj.gain",
	".layer_scale2.lambda1", ".mlp.fc2.gain",
	".ls1.gamma", ".self_attn.out_proj.gain",
	".ls2.gamma", ".mlp.fc2.gain",
)

var (
	finalNorm = regexp.MustCompile(`^(layer)?norm\.`)
	// besideViT matches heads, the text tower and what only pretraining uses.
	besideViT = regexp.MustCompile(`^(text_model|pooler|head|visual_projection|text_projection|logit_scale)\b|(mask_token|position_ids)$`)
)

// Load sets the parameters from a state dict of CLIP, DINO or DINOv2, as
// transformers or timm name them. It leaves tensors as they are.
func (v *ViT) Load(tensors Tensors) error {
	state := Tensors{}
	for name, tensor := range tensors {
		if !besideViT.MatchString(name) {
			state[finalNorm.ReplaceAllString(toCLIP.Replace(name), "post_layernorm.")] = tensor
		}
	}
	for _, name := range slices.Collect(maps.Keys(state)) {
		if layer, ok := strings.CutSuffix(name, ".gain"); ok {
			foldGain(state, layer)
		} else if strings.Contains(name, ".attn.qkv.") {
			splitFused(state, name)
		} else if strings.HasSuffix(name, "class_embedding") || strings.HasSuffix(name, "position_embedding.weight") {
			state[name] = squeezed(state[name])
		}
	}
	return nn.ParamsOf("", v).Load(state)
}

// squeezed drops the leading axes of length 1.
func squeezed(t weights.Tensor) weights.Tensor {
	for len(t.Shape) > 1 && t.Shape[0] == 1 {
		t.Shape = t.Shape[1:]
	}
	return t
}

// foldGain moves DINOv2's layer scale into the linear layer before it. Here and
// below, what does not fit stays as it is, for Load to report.
func foldGain(state Tensors, layer string) {
	gain, weight, bias := state[layer+".gain"].Data, state[layer+".weight"], state[layer+".bias"]
	if hasRows(weight, len(gain)) && hasRows(bias, len(gain)) {
		state[layer+".weight"], state[layer+".bias"] = scaledRows(weight, gain), scaledRows(bias, gain)
		delete(state, layer+".gain")
	}
}

func hasRows(t weights.Tensor, rows int) bool {
	return rows > 0 && len(t.Shape) > 0 && t.Shape[0] == rows
}

func scaledRows(t weights.Tensor, gains []float32) weights.Tensor {
	scaled, length := make([]float32, len(t.Data)), len(t.Data)/len(gains)
	for row, gain := range gains {
		for i := row * length; i < (row+1)*length; i++ {
			scaled[i] = t.Data[i] * gain
		}
	}
	return weights.Tensor{Shape: t.Shape, Data: scaled}
}

// splitFused cuts one layer for queries, keys and values into three.
func splitFused(state Tensors, name string) {
	fused := state[name]
	if len(fused.Shape) == 0 || fused.Shape[0]%3 != 0 {
		return
	}
	shape, length := slices.Concat([]int{fused.Shape[0] / 3}, fused.Shape[1:]), len(fused.Data)/3
	for i, part := range []string{"q", "k", "v"} {
		state[strings.Replace(name, "attn.qkv", "self_attn."+part+"_proj", 1)] = weights.Tensor{Shape: shape, Data: fused.Data[i*length:][:length]}
	}
	delete(state, name)
}
