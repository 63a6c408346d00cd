// Draws the picture again where the mask is, at the object's depth, so the order of drawing is free.
shader_type spatial;
render_mode unshaded, fog_disabled;

uniform sampler2D picture : source_color, filter_linear, repeat_disable;
uniform sampler2D mask : filter_linear, repeat_disable;
// The part of the picture that the mask covers.
uniform vec4 region;

void fragment() {
	if (texture(mask, UV).r < 0.5) {
		discard;
	}
	ALBEDO = texture(picture, region.xy + UV * region.zw).rgb;
}
