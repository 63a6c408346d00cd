// Paints any mesh with the part of the camera picture that lies in its direction, where the mask is.
// On the object, at its depth, that hides what is behind it, whatever the order of drawing.
shader_type spatial;
render_mode unshaded, fog_disabled;

uniform sampler2D picture : source_color, filter_linear, repeat_disable;
uniform sampler2D mask : hint_default_white, filter_linear, repeat_disable;
// The part of the picture that the mask covers.
uniform vec4 region = vec4(0.0, 0.0, 1.0, 1.0);
// The focal lengths and the centre, in texture coordinates.
uniform vec4 pinhole;
// k1, k2, k3 and the lens's reach; k4, k5, k6; p2, p1.
uniform vec4 above;
uniform vec3 below;
uniform vec2 tangential;

void fragment() {
	vec2 ray = vec2(VERTEX.x, -VERTEX.y) / -VERTEX.z;
	float squared = dot(ray, ray);
	float r2 = min(squared, above.w);
	vec3 powers = vec3(r2, r2 * r2, r2 * r2 * r2);
	float radial = (1.0 + dot(above.xyz, powers)) / (1.0 + dot(below, powers));
	vec2 seen = pinhole.zw + pinhole.xy * (ray * (radial + 2.0 * dot(tangential, ray)) + tangential * squared);
	vec2 within = (seen - region.xy) / region.zw;
	if (any(greaterThan(abs(within - 0.5), vec2(0.501))) || texture(mask, within).r < 0.5) {
		discard;
	}
	ALBEDO = texture(picture, seen).rgb;
}
