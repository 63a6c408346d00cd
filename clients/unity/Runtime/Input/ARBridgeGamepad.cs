using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.Layouts;
using UnityEngine.InputSystem.LowLevel;
using UnityEngine.Scripting;

namespace Arbridge
{
    /// <summary>A real object as an ordinary gamepad, for a game whose actions know nothing of arbridge.</summary>
    [Preserve, InputControlLayout(stateType = typeof(GamepadState), displayName = "arbridge Gamepad",
        canRunInBackground = true)]
    public sealed class ARBridgeGamepad : Gamepad
    {
        // In the order of ObjectButton.
        static readonly GamepadButton[] Map =
        {
            GamepadButton.South, GamepadButton.DpadLeft, GamepadButton.DpadRight, GamepadButton.DpadUp,
            GamepadButton.DpadDown, GamepadButton.East, GamepadButton.West,
        };

        GamepadState _last;

        internal void Queue(ARBridgeObject subject, uint buttons)
        {
            var state = new GamepadState();
            if (subject != null)
                (state.leftStick, state.rightStick) = (subject.Stick, new Vector2(subject.Twist, subject.Depth));
            for (int button = 0; button < Map.Length; button++)
                state.buttons |= (buttons >> button & 1) << (int)Map[button];
            bool hasMoved = state.leftStick != _last.leftStick || state.rightStick != _last.rightStick;
            // Each event can make this Gamepad.current, which a real pad should keep while the object rests.
            if (!hasMoved && state.buttons == _last.buttons) return;
            InputSystem.QueueStateEvent(this, _last = state);
        }
    }
}
