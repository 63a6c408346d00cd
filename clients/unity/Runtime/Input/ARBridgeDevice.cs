using System.Runtime.InteropServices;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.Layouts;
using UnityEngine.InputSystem.LowLevel;
using UnityEngine.InputSystem.Utilities;
using UnityEngine.Scripting;

namespace Arbridge
{
    /// <summary>
    /// The controls of an <see cref="ARBridgeDevice"/>. The first three, and isTracked, are every tracked device's.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ARBridgeDeviceState : IInputStateTypeInfo
    {
        public const int IsTrackedBit = 7;

        /// <summary>Position and rotation, as UnityEngine.XR.InputTrackingState counts them.</summary>
        public const int WholePose = 1 | 2;

        [InputControl(layout = "Integer")] public int trackingState;
        [InputControl(layout = "Vector3")] public Vector3 devicePosition;
        [InputControl(layout = "Quaternion")] public Quaternion deviceRotation;
        [InputControl(layout = "Vector3", noisy = true)] public Vector3 deviceVelocity;
        [InputControl(layout = "Vector3", noisy = true)] public Vector3 deviceAngularVelocity;
        [InputControl(layout = "Stick", usage = "Primary2DMotion")] public Vector2 stick;
        [InputControl(layout = "Axis")] public float depth;
        [InputControl(layout = "Axis")] public float twist;

        [InputControl(name = "push", layout = "Button", bit = (uint)ObjectButton.Push, usage = "PrimaryAction")]
        [InputControl(name = "flickLeft", layout = "Button", bit = (uint)ObjectButton.FlickLeft)]
        [InputControl(name = "flickRight", layout = "Button", bit = (uint)ObjectButton.FlickRight)]
        [InputControl(name = "flickUp", layout = "Button", bit = (uint)ObjectButton.FlickUp)]
        [InputControl(name = "flickDown", layout = "Button", bit = (uint)ObjectButton.FlickDown)]
        [InputControl(name = "shake", layout = "Button", bit = (uint)ObjectButton.Shake, usage = "SecondaryAction")]
        [InputControl(name = "dwell", layout = "Button", bit = (uint)ObjectButton.Dwell)]
        [InputControl(name = "isTracked", layout = "Button", bit = IsTrackedBit)]
        public uint buttons;

        public FourCC format => new FourCC('A', 'R', 'B', 'R');
    }

    /// <summary>A real object as a tracked device. Bind to paths such as <c>&lt;ARBridgeDevice&gt;/push</c>.</summary>
    [Preserve, InputControlLayout(stateType = typeof(ARBridgeDeviceState), displayName = "arbridge Object",
        canRunInBackground = true)]
    public sealed class ARBridgeDevice : TrackedDevice
    {
        // In the editor too, so that the binding picker lists the controls. Registering twice does no harm.
#if UNITY_EDITOR
        [UnityEditor.InitializeOnLoadMethod]
#endif
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.BeforeSceneLoad)]
        static void Register()
        {
            InputSystem.RegisterLayout<ARBridgeDevice>();
            InputSystem.RegisterLayout<ARBridgeGamepad>();
        }

        internal void Queue(ARBridgeObject subject, uint buttons)
        {
            var state = new ARBridgeDeviceState { deviceRotation = Quaternion.identity, buttons = buttons };
            if (subject != null)
            {
                (state.devicePosition, state.deviceRotation) = (subject.Position, subject.Rotation);
                (state.deviceVelocity, state.deviceAngularVelocity) = (subject.Velocity, subject.AngularVelocity);
                (state.stick, state.depth, state.twist) = (subject.Stick, subject.Depth, subject.Twist);
                state.trackingState = subject.IsTracked ? ARBridgeDeviceState.WholePose : 0;
                if (subject.IsTracked) state.buttons |= 1u << ARBridgeDeviceState.IsTrackedBit;
            }
            InputSystem.QueueStateEvent(this, state);
        }
    }
}
