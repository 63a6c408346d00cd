using Arbridge;
using UnityEngine;

namespace Starfall
{
    /// <summary>The words on the screen.</summary>
    internal sealed class Hud
    {
        readonly ScreenText _text = new ScreenText();
        (int, int, int, int) _shown = (-1, 0, 0, 0);
        string _points, _level, _result;

        /// <summary>In the screen's pixels from the bottom left.</summary>
        public static Rect TeachButton =>
            new Rect(Screen.width - 0.25f * Screen.height, 0, 0.25f * Screen.height, 0.08f * Screen.height);

        public void Draw(Game game, ARBridge bridge)
        {
            Score score = game.Sky.Score;
            Spell(score, game.Best);
            bool isLive = bridge.Sequence > 0 && bridge.Source == SourceStatus.Ok;
            if (isLive)
            {
                Rect button = TeachButton;
                _text.Draw("Teach (T)", new Rect(button.x, Screen.height - button.height, button.width, button.height),
                    0.03f, Color.white);
            }
            if (game.Phase == Phase.Playing || game.Phase == Phase.Paused) DrawRound(score);
            if (game.Phase == Phase.Paused) Headline("Paused", null);
            else if (game.Phase == Phase.GameOver) Headline("Game over", _result);
            else if (game.Phase == Phase.Title) Headline("STARFALL", "Swing at the falling stars, and bat them into the lanterns");
            if (isLive) _text.Line(Hint(game), 0.76f, 0.035f, Color.white);
        }

        static string Hint(Game game) =>
            !game.HasBat ? "Show your bat to the camera"
            : game.IsOnHold ? "Got it! Now wave it about"
            : game.CanStart ? "Touch the star to begin"
            : game.Phase == Phase.Paused ? "Get ready" : null;

        void DrawRound(Score score)
        {
            float margin = 0.025f * Screen.height;
            var area = new Rect(margin, margin, Screen.width - 2 * margin, Screen.height - 2 * margin);
            _text.Draw(_points, area, 0.06f, Painter.Gold, TextAnchor.UpperLeft);
            _text.Draw(_level, area, 0.04f, Color.white, TextAnchor.UpperRight);
            if (score.Charge == Score.PopsForNova)
                _text.Line("Nova ready: push at the camera, or shake", 0.96f, 0.03f, Painter.Ice);
        }

        void Headline(string headline, string below)
        {
            _text.Line(headline, 0.24f, 0.13f, Painter.Gold);
            _text.Line(below, 0.37f, 0.04f, Color.white);
        }

        // Only when a number changes, so that a frame makes no garbage.
        void Spell(Score score, int best)
        {
            if (_shown == (score.Points, score.Multiplier, score.Level, best)) return;
            _shown = (score.Points, score.Multiplier, score.Level, best);
            _points = score.Multiplier > 1 ? $"{score.Points}  x{score.Multiplier}" : $"{score.Points}";
            (_level, _result) = ($"Level {score.Level}", $"{score.Points} points. Your best is {best}.");
        }
    }
}
