using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// A component that works from an <see cref="ARBridge"/>, whenever and in whatever order one appears.
    /// </summary>
    public abstract class ARBridgeBehaviour : MonoBehaviour
    {
        protected const int Order = ARBridge.Order + 100;

        [Tooltip("Leave it empty unless the scene has several.")]
        public ARBridge bridge;

        bool _hasWarned;

        /// <summary>What is wrong with how it is set up, for the Inspector to show; null if nothing is.</summary>
        public virtual string SetupProblem => null;

        /// <summary>The one in use, or null.</summary>
        protected ARBridge Source { get; private set; }

        protected virtual Extras Needs => Extras.None;

        protected virtual void Attach() { }

        /// <summary>Each frame between <see cref="Attach"/> and <see cref="Detach"/>.</summary>
        protected virtual void Refresh() { }

        protected virtual void Detach() { }

        protected void OnEnable() => Use(Wanted);

        protected void OnDisable() => Use(null);

        protected void Update()
        {
            Use(Wanted);
            if (Source != null)
            {
                Source.Ask(Needs);
                Refresh();
            }
            else if (!_hasWarned)
            {
                _hasWarned = true;
                Debug.LogWarning($"arbridge: {GetType().Name} needs an enabled ARBridge component in the scene.", this);
            }
        }

        ARBridge Wanted => bridge != null ? bridge : ARBridge.Instance;

        // By reference: Unity's own comparison calls a destroyed bridge null, and it still has to be let go of.
        void Use(ARBridge next)
        {
            if (ReferenceEquals(next, Source)) return;
            if (!ReferenceEquals(Source, null)) Detach();
            Source = next;
            if (next == null) return;
            _hasWarned = true;
            Attach();
        }
    }
}
