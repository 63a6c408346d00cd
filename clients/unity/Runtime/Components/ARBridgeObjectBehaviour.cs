using UnityEngine;

namespace Arbridge
{
    /// <summary>A component that is about one real object.</summary>
    public abstract class ARBridgeObjectBehaviour : ARBridgeBehaviour
    {
        [Tooltip("The name under which it was taught. Empty means the first tracked object.")]
        public string objectName = "";

        public override string SetupProblem =>
            objectName != objectName.Trim() ? "The object's name has a space at its start or end." : null;

        /// <summary>The object while it is tracked, or else null.</summary>
        public ARBridgeObject Tracked =>
            Source != null && Source.Find(objectName) is { IsTracked: true } found ? found : null;

        /// <summary>
        /// Whether a press of this object is meant for this component, even if the object has been lost since.
        /// </summary>
        protected bool IsMine(ARBridgeObject subject) => Source != null && subject == Source.Find(objectName);
    }
}
