using UnityEngine;

namespace Arbridge
{
    /// <summary>What a teach overlay shows. Waiting is the ring while nothing is held up.</summary>
    public enum TeachStep { Idle, Waiting, Countdown, Review, Turn }

    /// <summary>
    /// Leads the player through teaching an object. It shows the ring and its countdown, then what was learnt, while
    /// the player can still reject that, and then asks for one slow turn of a rigid object.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Teach Overlay"), DisallowMultipleComponent, DefaultExecutionOrder(Order)]
    public sealed class ARBridgeTeachOverlay : ARBridgeBehaviour
    {
        // Seconds for which the outcome is shown, and for which the turn may bring no new side.
        const float NoteSeconds = 5, TurnPatience = 6;

        [Tooltip("The name to teach under. Empty lets the server choose a new one.")]
        public string objectName = "";

        [Tooltip("The object's longer side in metres; 0 if it is not known."), Range(0, 2)]
        public float objectSize;

        [Tooltip("Seconds for the player to bring the object into the ring."), Range(0, 60)]
        public float countdown = 5;

        [Tooltip("Starts teaching by itself while the server tracks nothing.")]
        public bool teachWhenEmpty = true;

        [Tooltip("After teaching a rigid object, asks the player to show its other sides.")]
        public bool inviteTurn = true;

        [Tooltip("Says on the screen why there is no picture or pose.")]
        public bool showStatus = true;

        [Tooltip("For a headset: draws on a panel at this GameObject, one unit high and seen from -z.")]
        public bool inWorld;

        public string prompt = "Hold something in the ring";

        [Tooltip("Said while nothing is held up, unless the server has advice of its own.")]
        public string waitingPrompt = "Nothing is held up";
        public string reviewPrompt = "Is this your object?";
        public string turnPrompt = "Turn it round once, slowly";
        public Color colour = new Color(1, 0.85f, 0.4f);

        readonly ScreenCanvas _screen = new ScreenCanvas();
        readonly WorldPanel _panel = new WorldPanel();
        string _note, _turnName;
        float _noteLeft, _turnLeft;
        int _turnSides;

        /// <summary>From <see cref="Teach"/> until the server has answered.</summary>
        public bool IsTeaching { get; private set; }

        /// <summary>What it shows now, whoever began the teaching. A game should wait unless this is Idle.</summary>
        public TeachStep Step =>
            !IsLive ? TeachStep.Idle
            : Source.Teaching is TeachingState ring ? ring.IsWaiting ? TeachStep.Waiting : TeachStep.Countdown
            : Source.Review != null ? TeachStep.Review
            : ShapeToTurn is { Kind: ObjectKind.Rigid, KnownSideCount: < ARBridgeGeometry.Sectors } ? TeachStep.Turn
            : TeachStep.Idle;

        // Asked for while the ring is still shown, the outline is there in the review's first frame.
        protected override Extras Needs => Step == TeachStep.Idle ? Extras.None : Extras.Outlines;

        bool IsLive => Source != null && Source.Sequence > 0 && Source.Source == SourceStatus.Ok;

        ARBridgeGeometry ShapeToTurn => inviteTurn && _turnLeft > 0 ? Source.Find(_turnName)?.PictureGeometry : null;

        /// <summary>Starts the countdown. It can be wired to a button.</summary>
        public async void Teach()
        {
            if (Source == null || IsTeaching) return;
            IsTeaching = true;
            Reply reply = await Source.Teach(objectName, objectSize > 0 ? objectSize : (float?)null, countdown);
            IsTeaching = false;
            (_note, _noteLeft) = (reply.Ok ? string.Join(" ", reply.Advice) : reply.Error, NoteSeconds);
            if (reply.Ok) ExpectTurn(reply.Name);
            else SkipTurn();
        }

        /// <summary>
        /// Ends the invitation to turn the object. It ends by itself once all sides are known, or no new one comes.
        /// </summary>
        public void SkipTurn() => _turnLeft = 0;

        // With scene reload off, fields keep their values from the last Play.
        protected override void Attach() => (useGUILayout, _noteLeft, _turnLeft) = (false, 0, 0);

        protected override void Refresh()
        {
            FollowTurn();
            if (Step != TeachStep.Review) _noteLeft -= Time.unscaledDeltaTime;
            bool isIdle = Step == TeachStep.Idle && _noteLeft <= 0;
            if (teachWhenEmpty && IsLive && isIdle && Source.Objects.Count == 0) Teach();
            if (!inWorld)
            {
                _panel.Destroy();
                return;
            }
            _panel.Begin(transform, 1, Source.Lens);
            Draw(_panel);
            _panel.End();
        }

        protected override void Detach() => _panel.Destroy();

        void OnGUI()
        {
            if (Source == null || inWorld || Event.current.type != EventType.Repaint) return;
            _screen.View = Source.View;
            Draw(_screen);
        }

        void Draw(ITeachCanvas canvas)
        {
            (var drawing, string note) = (new TeachDrawing(canvas, colour), _noteLeft > 0 ? _note : null);
            if (!IsLive) canvas.Line(showStatus ? Source.Status : null, 0.8f, 0.035f, Color.white);
            else if (Source.Teaching is TeachingState ring)
                drawing.Ring(ring, prompt, ring.IsWaiting && ring.Advice == "" ? waitingPrompt : ring.Advice);
            else if (Source.Review is Review review) drawing.Review(review, Source.Find(review.Name), reviewPrompt);
            else if (Step == TeachStep.Turn) drawing.Sides(Source.Find(_turnName), Source.Lens, turnPrompt, note);
            else drawing.Words(null, null, note);
        }

        void ExpectTurn(string taught) => (_turnName, _turnLeft, _turnSides) = (taught, TurnPatience, 0);

        void FollowTurn()
        {
            int sides = _turnSides | (ShapeToTurn?.Sides ?? 0);
            if (Source.Review is Review review) ExpectTurn(review.Name);
            else if (sides != _turnSides) (_turnSides, _turnLeft) = (sides, TurnPatience);
            else _turnLeft -= Time.unscaledDeltaTime;
        }
    }
}
