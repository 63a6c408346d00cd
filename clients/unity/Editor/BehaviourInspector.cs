using UnityEditor;
using UnityEngine;

namespace Arbridge.Editing
{
    /// <summary>Says what is wrong with how any of the package's components is set up.</summary>
    [CustomEditor(typeof(ARBridgeBehaviour), true), CanEditMultipleObjects]
    internal sealed class BehaviourInspector : Editor
    {
        public override void OnInspectorGUI()
        {
            var behaviour = (ARBridgeBehaviour)target;
            if (behaviour.bridge == null && !EditorUtility.IsPersistent(behaviour) && !IsAnyBridgeLoaded())
                EditorGUILayout.HelpBox("No open scene has an ARBridge. Add one, or GameObject > arbridge > Rig.",
                    MessageType.Warning);
            if (behaviour.SetupProblem is string problem) EditorGUILayout.HelpBox(problem, MessageType.Warning);
            DrawDefaultInspector();
        }

        static bool IsAnyBridgeLoaded() =>
            System.Array.Exists(Resources.FindObjectsOfTypeAll<ARBridge>(), each => !EditorUtility.IsPersistent(each));
    }
}
