using System.Globalization;
using System.Linq;
using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// Lets a player teach an object: it draws the ring, the countdown and the server's advice over the game.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Teach Overlay"), DisallowMultipleComponent, DefaultExecutionOrder(Order)]
    public sealed class ARBridgeTeachOverlay : ARBridgeBehaviour
    {
        const int Dots = 48;
        const float NoteSeconds = 5;

        static readonly string[] Numbers =
            Enumerable.Range(0, 61).Select(n => n.ToString(CultureInfo.InvariantCulture)).ToArray();

        [Tooltip("The name to teach under. Empty lets the server choose a new one.")]
        public string objectName = "";

        [Tooltip("Seconds for the player to bring the object into the ring."), Range(0, 60)]
        public float countdown = 5;

        [Tooltip("Starts teaching by itself while the server tracks nothing.")]
        public bool teachWhenEmpty = true;

        [Tooltip("Says on the screen why there is no picture or pose.")]
        public bool showStatus = true;

        public string prompt = "Hold something in the ring";
        public Color colour = new Color(1, 0.85f, 0.4f);

        readonly ScreenText _text = new ScreenText();
        string _note;
        float _noteUntil;

        /// <summary>From <see cref="Teach"/> until the server has answered.</summary>
        public bool IsTeaching { get; private set; }

        bool IsLive => Source != null && Source.Sequence > 0 && Source.Source == SourceStatus.Ok;

        /// <summary>Starts the countdown. It can be wired to a button.</summary>
        public async void Teach()
        {
            if (Source == null || IsTeaching) return;
            IsTeaching = true;
            Reply reply = await Source.Teach(objectName, countdown: countdown);
            IsTeaching = false;
            _note = reply.Ok ? string.Join(" ", reply.Advice) : reply.Error;
            _noteUntil = Time.unscaledTime + NoteSeconds;
        }

        // With scene reload off, fields keep their values from the last Play, while time starts again.
        protected override void Attach() => (useGUILayout, _noteUntil) = (false, 0);

        protected override void Refresh()
        {
            bool isIdle = Source.Teaching == null && Time.unscaledTime >= _noteUntil;
            if (teachWhenEmpty && IsLive && isIdle && Source.Objects.Count == 0) Teach();
        }

        void OnGUI()
        {
            if (Source == null || Event.current.type != EventType.Repaint) return;
            PictureView view = Source.View;
            if (!IsLive) _text.Line(showStatus ? Source.Status : null, 0.8f, 0.035f, Color.white);
            else if (Source.Teaching is TeachingState teaching && view.IsReady) DrawRing(teaching, view);
            else if (Time.unscaledTime < _noteUntil) _text.Line(_note, 0.9f, 0.035f, colour);
        }

        void DrawRing(TeachingState teaching, in PictureView view)
        {
            float size = 0.016f * Screen.height;
            for (int dot = 0; dot < Dots; dot++)
            {
                float turn = 2 * Mathf.PI * dot / Dots;
                Vector2 spoke = new Vector2(Mathf.Sin(turn), Mathf.Cos(turn)) * teaching.Radius;
                Vector2 at = view.ToScreen(teaching.Centre + spoke);
                var area = new Rect(at.x - size / 2, Screen.height - at.y - size / 2, size, size);
                Color shade = dot < teaching.Progress * Dots ? colour : Color.white;
                GUI.DrawTexture(area, Texture2D.whiteTexture, ScaleMode.StretchToFill, true, 0, shade, 0, size / 2);
            }
            _text.Line(prompt, 0.08f, 0.05f, Color.white);
            int seconds = Mathf.Clamp(Mathf.CeilToInt(teaching.Countdown), 0, Numbers.Length - 1);
            _text.Line(Numbers[seconds], 0.18f, 0.1f, colour);
            _text.Line(teaching.Advice, 0.9f, 0.035f, colour);
        }
    }
}
