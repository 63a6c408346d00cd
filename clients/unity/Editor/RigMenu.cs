using UnityEditor;
using UnityEngine;

namespace Arbridge.Editing
{
    /// <summary>GameObject > arbridge: a working scene in one step.</summary>
    internal static class RigMenu
    {
        const string Prefabs = "Packages/org.arbridge.client/Prefabs/";

        // The rig brings its own camera and listener, and a scene should have one of each.
        [MenuItem("GameObject/arbridge/Rig", false, 10)]
        static void AddRig()
        {
            Camera former = Camera.main;
            Add("ARBridge Rig", null);
            if (former == null) return;
            TurnOff(former);
            if (former.TryGetComponent(out AudioListener listener)) TurnOff(listener);
            Debug.Log($"arbridge: the rig's camera takes the place of {former.name}, which has been disabled.", former);
        }

        [MenuItem("GameObject/arbridge/Headset Rig", false, 10)]
        static void AddHeadsetRig() => Add("ARBridge Headset Rig", Camera.main != null ? Camera.main.transform : null);

        // As the scene's own objects, not as an instance, so that they can be changed and deleted freely.
        static void Add(string name, Transform parent)
        {
            var prefab = AssetDatabase.LoadAssetAtPath<GameObject>($"{Prefabs}{name}.prefab");
            GameObject rig = Object.Instantiate(prefab, parent);
            rig.name = name;
            Undo.RegisterCreatedObjectUndo(rig, $"Add {name}");
            Selection.activeGameObject = rig;
        }

        static void TurnOff(Behaviour behaviour)
        {
            Undo.RecordObject(behaviour, "Add ARBridge Rig");
            behaviour.enabled = false;
        }
    }
}
