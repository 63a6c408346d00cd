using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;
#if ARBRIDGE_INPUT_SYSTEM
using UnityEngine.InputSystem;
#endif

namespace Arbridge
{
    /// <summary>
    /// Leads a player in a headset through aligning the camera's space with the play space: the player holds a hand
    /// controller against the object and pulls its trigger, in several places. What to do next is written on a panel
    /// at this GameObject, so put that under the headset's camera, about a metre ahead.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Aligner"), DisallowMultipleComponent, DefaultExecutionOrder(Order)]
    public sealed class ARBridgeAligner : ARBridgeObjectBehaviour
    {
        // Metres between two touches. Closer ones say little about the rotation.
        const float LeastGap = 0.1f, RemarkSeconds = 3;

        [Tooltip("The real controller that touches the object. With None, call Touch yourself.")]
        public ControllerHand hand = ControllerHand.Right;

        [Tooltip("More touches give a better fit."), Range(3, 12)]
        public int touches = 4;

        [Tooltip("Metres. A fit with a larger error is thrown away, and the player is asked again.")]
        [Range(0.005f, 0.5f)]
        public float tolerance = 0.05f;

        public UnityEvent onAligned = new UnityEvent();

        readonly List<Vector3> _inCamera = new List<Vector3>(), _inPlay = new List<Vector3>();
        readonly WorldPanel _panel = new WorldPanel();
        (int Place, int Of, string Text) _request;
        string _remark;
        float _remarkLeft;
        bool _isFitting;

#if ARBRIDGE_INPUT_SYSTEM
        InputAction _position, _trigger;

        protected override void Attach()
        {
            if (hand == ControllerHand.None) return;
            string device = hand == ControllerHand.Left ? "<XRController>{LeftHand}" : "<XRController>{RightHand}";
            _position = new InputAction(type: InputActionType.Value, binding: device + "/devicePosition");
            _trigger = new InputAction(type: InputActionType.Button, binding: device + "/{TriggerButton}");
            _position.Enable();
            _trigger.Enable();
        }
#else
        public override string SetupProblem => hand != ControllerHand.None
            ? "It cannot read a controller until the Input System package is installed." : base.SetupProblem;
#endif

        bool IsWanted => Source != null && Source.Sequence > 0 && Source.Objects.Count > 0 && !_isFitting
            && Source.Alignment == null && Source.Teaching == null && Source.Review == null;

        /// <summary>Forgets the alignment and asks anew, as when the camera or the play space has moved.</summary>
        public void Restart()
        {
            _inCamera.Clear();
            _inPlay.Clear();
            if (Source != null) Source.ClearAlignment();
        }

        /// <summary>Notes that the object is at this place of the play space now.</summary>
        public void Touch(Vector3 place)
        {
            if (!IsWanted || Tracked?.State != Presence.Tracked) return;
            foreach (Vector3 earlier in _inPlay)
            {
                if (Vector3.Distance(earlier, place) >= LeastGap) continue;
                Say("That is too near an earlier place.");
                return;
            }
            _inCamera.Add(Tracked.PicturePosition);
            _inPlay.Add(place);
            if (_inPlay.Count >= touches) Fit();
        }

        protected override void Refresh()
        {
#if ARBRIDGE_INPUT_SYSTEM
            if (_trigger != null && _trigger.triggered) Touch(_position.ReadValue<Vector3>());
#endif
            _remarkLeft -= Time.unscaledDeltaTime;
            _panel.Begin(transform, 1, Source.Lens);
            _panel.Line(_remarkLeft > 0 ? _remark : null, 0.68f, 0.035f, Color.yellow);
            _panel.Line(IsWanted ? Request() : null, 0.78f, 0.035f, Color.white);
            _panel.End();
        }

        protected override void Detach()
        {
            _panel.Destroy();
#if ARBRIDGE_INPUT_SYSTEM
            _position?.Dispose();
            _trigger?.Dispose();
            _position = _trigger = null;
#endif
        }

        // Spelt out only when a number changes, so that a frame makes no garbage.
        string Request()
        {
            if (Tracked == null) return "Show the object to the camera.";
            int place = _inPlay.Count + 1;
            if (_request.Place != place || _request.Of != touches)
                _request = (place, touches, "Hold the controller against the object and pull the trigger: "
                    + $"place {place} of {touches}, far from the others.");
            return _request.Text;
        }

        async void Fit()
        {
            _isFitting = true;
            Reply reply = await Source.Align(_inCamera, _inPlay);
            _isFitting = false;
            Restart();
            if (Source == null) return;
            Alignment fit = reply.Alignment;
            if (fit == null) Say(reply.Error);
            else if (fit.Residual <= tolerance)
            {
                Source.Alignment = fit;
                Say($"Aligned to {100 * fit.Residual:0.0} cm.");
                onAligned.Invoke();
            }
            else if (Mathf.Abs(fit.Scale - 1) > 0.15f)
                Say($"The object's size is wrong: it should be {fit.Scale:0.00} times what the server has.");
            else Say($"The places disagree by {100 * fit.Residual:0} cm, so once more.");
        }

        void Say(string remark) =>
            (_remark, _remarkLeft) = (remark, RemarkSeconds * (Source.Alignment != null ? 1 : 3));
    }
}
