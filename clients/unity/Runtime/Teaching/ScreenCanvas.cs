using UnityEngine;

namespace Arbridge
{
    /// <summary>The screen, from OnGUI.</summary>
    internal sealed class ScreenCanvas : ITeachCanvas
    {
        readonly ScreenText _text = new ScreenText();

        public PictureView View { get; set; }

        public void Line(string text, float down, float size, Color colour) => _text.Line(text, down, size, colour);

        public void Dot(Vector2 pixel, float size, Color colour)
        {
            if (!View.IsReady) return;
            (Vector2 at, float side) = (View.ToScreen(pixel), size * Screen.height);
            var area = new Rect(at.x - side / 2, Screen.height - at.y - side / 2, side, side);
            GUI.DrawTexture(area, Texture2D.whiteTexture, ScaleMode.StretchToFill, true, 0, colour, 0, side / 2);
        }
    }
}
