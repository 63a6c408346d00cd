using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// Shadowed text for OnGUI, which needs no font, canvas or event system. It is never read as markup.
    /// </summary>
    public sealed class ScreenText
    {
        GUIStyle _style;

        /// <param name="area">In the GUI's pixels, from the top left.</param>
        /// <param name="size">The height of a line, as a share of the screen's.</param>
        public void Draw(string text, Rect area, float size, Color colour, TextAnchor anchor = TextAnchor.MiddleCenter)
        {
            if (string.IsNullOrEmpty(text)) return;
            _style ??= new GUIStyle { richText = false, wordWrap = true };
            _style.fontSize = Mathf.Max(1, (int)(size * Screen.height));
            _style.alignment = anchor;
            float shadow = Mathf.Max(1, _style.fontSize / 20f);
            var below = new Rect(area.x + shadow, area.y + shadow, area.width, area.height);
            Label(below, text, new Color(0, 0, 0, 0.8f * colour.a));
            Label(area, text, colour);
        }

        /// <summary>A centred line across the screen, at a share of the way down.</summary>
        public void Line(string text, float down, float size, Color colour)
        {
            float width = Screen.width, height = Screen.height;
            Draw(text, new Rect(0.05f * width, (down - 0.15f) * height, 0.9f * width, 0.3f * height), size, colour);
        }

        // A label under the mouse is drawn as hovered, and a new style's colour for that is black.
        void Label(Rect area, string text, Color colour)
        {
            _style.normal.textColor = _style.hover.textColor = colour;
            GUI.Label(area, text, _style);
        }
    }
}
