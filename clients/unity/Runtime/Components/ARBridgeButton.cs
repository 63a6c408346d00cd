using UnityEngine;
using UnityEngine.Events;

namespace Arbridge
{
    /// <summary>One gesture of one object as UnityEvents, for wiring in the Inspector.</summary>
    [AddComponentMenu("arbridge/ARBridge Button"), DefaultExecutionOrder(Order)]
    public sealed class ARBridgeButton : ARBridgeObjectBehaviour
    {
        public ObjectButton button;
        public UnityEvent onPressed = new UnityEvent();
        public UnityEvent onReleased = new UnityEvent();

        (ARBridgeObject Object, ObjectButton Button) _held;

        protected override void Attach()
        {
            Source.ButtonPressed += Press;
            Source.ButtonReleased += Release;
        }

        protected override void Detach()
        {
            Source.ButtonPressed -= Press;
            Source.ButtonReleased -= Release;
            if (_held.Object != null) Release(_held.Object, _held.Button);
        }

        void Press(ARBridgeObject subject, ObjectButton pressed)
        {
            if (pressed != button || _held.Object != null || !IsMine(subject)) return;
            _held = (subject, pressed);
            onPressed.Invoke();
        }

        // The release belongs to whichever object pressed, even if another has become the first tracked since.
        void Release(ARBridgeObject subject, ObjectButton released)
        {
            if (_held != (subject, released)) return;
            _held = default;
            onReleased.Invoke();
        }
    }
}
