extends RefCounted
## The game's pictures, drawn when it starts.

const GOLD := Color("ffd25e")
const ICE := Color("a9dcff")
const PAPERS: Array[Color] = [Color("ff4d5e"), Color("ff9a2e"), Color("ff5fc0"), Color("35d6b0"), Color("a678ff")]

const _STAR := """<linearGradient id="g" x2="0" y2="1"><stop stop-color="#fff"/><stop offset="1" stop-color="#{tint}"/>
</linearGradient><polygon points="{points}" fill="url(#g)" stroke="url(#g)" stroke-width="15" stroke-linejoin="round"/>
<g fill="#35234d"><ellipse cx="-11" cy="-2" rx="3.6" ry="5.2"/><ellipse cx="11" cy="-2" rx="3.6" ry="5.2"/></g>
<g fill="#ff7d8a" opacity=".6"><circle cx="-19" cy="7" r="4.5"/><circle cx="19" cy="7" r="4.5"/></g>
<path d="{mouth}" fill="none" stroke="#35234d" stroke-width="3" stroke-linecap="round"/>"""
const _LANTERN := """<radialGradient id="g" cy=".58" r=".6"><stop stop-color="#fffbe0"/>
<stop offset=".28" stop-color="#{light}"/><stop offset=".7" stop-color="#{paper}"/>
<stop offset="1" stop-color="#{dark}"/></radialGradient>
<path d="M-6 -33a6 7 0 0 1 12 0M0 32v10" fill="none" stroke="#e8b04a" stroke-width="1.5"/>
<path d="M-2 43h4l3 18h-10z" fill="#{paper}"/><circle cy="42" r="3" fill="#ffd25e"/>
<rect x="-13" y="-34" width="26" height="68" rx="2.5" fill="#4a2430" stroke="#e8b04a" stroke-width="1.2"/>
<ellipse rx="34" ry="29" fill="url(#g)"/>
<g fill="none" stroke="#{dark}" stroke-width=".9" opacity=".55"><ellipse rx="27" ry="29"/><ellipse rx="17" ry="29"/>
<ellipse rx="6" ry="29"/></g>"""
const _HEART := """<path d="M0 46C-70 0 -46 -62 0 -26C46 -62 70 0 0 46z" fill="#fff"/>"""

var star := _star(Color("7cc4ff"), "M-3 12a3 3.6 0 1 0 6 0a3 3.6 0 1 0 -6 0")
var lit_star := _star(Color("ffb61e"), "M-7 8q7 9 14 0")
var heart := _render(_HEART)
var lanterns: Array[Texture2D] = []
var glow := GradientTexture2D.new()
var font := FontVariation.new()


func _init() -> void:
	for paper in PAPERS:
		var shades := {"light": paper.lerp(Color("ffe9a0"), 0.65), "paper": paper, "dark": paper.darkened(0.5)}
		for shade: String in shades:
			shades[shade] = shades[shade].to_html(false)
		lanterns.append(_render(_LANTERN.format(shades)))
	glow.gradient = Gradient.new()
	glow.gradient.set_color(0, Color.WHITE)
	glow.gradient.set_color(1, Color(1, 1, 1, 0))
	for i in range(1, 10):
		glow.gradient.add_point(i / 10.0, Color(1, 1, 1, pow(1.0 - i / 10.0, 2.4)))
	glow.fill = GradientTexture2D.FILL_RADIAL
	glow.fill_from = Vector2(0.5, 0.5)
	glow.fill_to = Vector2(1.0, 0.5)
	font.base_font = ThemeDB.fallback_font
	font.variation_embolden = 0.5
	font.spacing_glyph = 1


## Draws [param texture] about [param centre], reaching [param radius] each way.
static func stamp(on: CanvasItem, texture: Texture2D, centre: Vector2, radius: float, tint: Color, turn := 0.0) -> void:
	on.draw_set_transform(centre, turn)
	on.draw_texture_rect(texture, Rect2(-radius, -radius, 2 * radius, 2 * radius), false, tint)
	on.draw_set_transform(Vector2.ZERO)


## Draws text that is centred on [param at]'s x, with its first baseline at [param at]'s y.
func write(on: CanvasItem, text: String, at: Vector2, size: int, tint := Color.WHITE, width := 820.0) -> void:
	var start := at - Vector2(width / 2, 0)
	var middle := HORIZONTAL_ALIGNMENT_CENTER
	var shade := Color(0.03, 0.03, 0.14, 0.7 * tint.a)
	on.draw_multiline_string_outline(font, start, text, middle, width, size, 4, 4 + (size >> 3), shade)
	on.draw_multiline_string(font, start, text, middle, width, size, 4, tint)


static func _star(tint: Color, mouth: String) -> Texture2D:
	var points := PackedStringArray()
	for i in 10:
		var point := Vector2.UP.rotated(i * TAU / 10) * (28 if i % 2 else 52)
		points.append("%.1f,%.1f" % [point.x, point.y])
	return _render(_STAR.format({"tint": tint.to_html(false), "points": " ".join(points), "mouth": mouth}))


static func _render(shapes: String) -> Texture2D:
	var image := Image.new()
	var page := '<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128" viewBox="-64 -64 128 128">%s</svg>'
	image.load_svg_from_string(page % shapes, 3.0)
	image.fix_alpha_edges()
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)
