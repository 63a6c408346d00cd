using UnityEngine;
#if ENABLE_INPUT_SYSTEM && STARFALL_INPUT_SYSTEM
using UnityEngine.InputSystem;
#endif

namespace Starfall
{
    /// <summary>
    /// Keyboard and mouse under either input setting. The old Input class throws when only the new system is on.
    /// </summary>
    internal static class Keys
    {
        /// <param name="button">In the screen's pixels from the bottom left.</param>
        public static bool AsksToTeach(Rect button)
        {
#if ENABLE_INPUT_SYSTEM && STARFALL_INPUT_SYSTEM
            return Keyboard.current?.tKey.wasPressedThisFrame == true
                || (Mouse.current is Mouse mouse && mouse.leftButton.wasPressedThisFrame
                    && button.Contains(mouse.position.ReadValue()));
#elif ENABLE_LEGACY_INPUT_MANAGER
            return Input.GetKeyDown(KeyCode.T)
                || (Input.GetMouseButtonDown(0) && button.Contains((Vector2)Input.mousePosition));
#else
            return false;
#endif
        }
    }
}
