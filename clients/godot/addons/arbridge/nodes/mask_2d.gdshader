shader_type canvas_item;

// White unless the node is an occluder.
uniform sampler2D picture : source_color, hint_default_white, filter_linear, repeat_disable;
// The part of the picture that the mask covers.
uniform vec4 region = vec4(0.0, 0.0, 1.0, 1.0);

varying vec4 tint;

void vertex() {
	tint = COLOR;
}

void fragment() {
	COLOR = tint * vec4(texture(picture, region.xy + UV * region.zw).rgb, texture(TEXTURE, UV).r);
}
