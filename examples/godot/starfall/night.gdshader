// Turns the room to dusk, darkest at the top, where the lanterns float. The player stays easy to see.
shader_type canvas_item;

void fragment() {
	vec3 room = COLOR.rgb;
	float light = dot(room, vec3(0.3, 0.55, 0.15));
	vec3 dusk = mix(vec3(light), room, 0.55) * mix(vec3(0.16, 0.2, 0.42), vec3(0.56, 0.52, 0.74), smoothstep(0.0, 0.9, UV.y));
	vec3 haze = mix(vec3(0.01, 0.02, 0.08), vec3(0.09, 0.03, 0.12), UV.y);
	float vignette = 1.0 - 0.55 * smoothstep(0.3, 0.75, length(UV - 0.5));
	COLOR.rgb = (dusk + haze) * vignette;
}
