// A unit cube as a faint box with bright edges. It needs no light.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled;

uniform vec4 colour : source_color = vec4(0.3, 0.85, 1.0, 0.08);

varying vec3 local;

void vertex() {
	local = VERTEX;
	// Clear of an occluder of the very same shape.
	VERTEX *= 1.01;
}

void fragment() {
	// Pixels from each pair of faces. One is the face that is being drawn, so the middle one is from an edge.
	vec3 gap = max(0.499 - abs(local), 0.0) / max(fwidth(local), 1e-6);
	float edge = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
	ALBEDO = colour.rgb;
	ALPHA = mix(1.0, colour.a, smoothstep(1.0, 2.0, edge));
}
