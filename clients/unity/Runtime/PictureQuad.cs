using UnityEngine;
using UnityEngine.Rendering;

namespace Arbridge
{
    /// <summary>
    /// A rectangle of the picture, drawn as a child of the camera. It goes among the transparent things, after the
    /// skybox: there it needs no camera setting, no renderer feature and no depth pre-pass, in the built-in pipeline or
    /// in URP.
    /// </summary>
    internal sealed class PictureQuad
    {
        /// <summary>The lowest sorting order.</summary>
        public const int Rearmost = short.MinValue;

        static readonly int MaskId = Shader.PropertyToID("_MaskTex"), RectId = Shader.PropertyToID("_PictureRect");

        readonly bool _isBehindSprites, _writesDepth;
        MeshRenderer _renderer;
        Material _material;
        Mesh _mesh;

        public PictureQuad(bool isBehindSprites, bool writesDepth) =>
            (_isBehindSprites, _writesDepth) = (isBehindSprites, writesDepth);

        /// <summary>A null picture or mask counts as white.</summary>
        public void Show(Component owner, in PictureView view, Rect pixels, float depth, Texture picture, Texture mask,
            Color tint, int order)
        {
            if (_renderer == null) Create(owner.GetType().Name);
            _renderer.enabled = true;
            _renderer.gameObject.layer = owner.gameObject.layer;
            _renderer.sortingOrder = order;
            _material.mainTexture = picture;
            _material.color = tint;
            _material.SetTexture(MaskId, mask);
            float width = view.Lens.Width, height = view.Lens.Height;
            _material.SetVector(RectId,
                new Vector4(pixels.x / width, pixels.y / height, pixels.width / width, pixels.height / height));

            Transform quad = _renderer.transform, camera = view.Camera.transform;
            if (quad.parent != camera) quad.SetParent(camera, false);
            // A camera ignores its own scale, but its children do not.
            Vector3 scale = camera.lossyScale, unscale = new Vector3(1 / scale.x, 1 / scale.y, 1 / scale.z);
            Vector3 low = view.ToCamera(pixels.min, depth), high = view.ToCamera(pixels.max, depth);
            quad.localPosition = Vector3.Scale(low, unscale);
            quad.localScale = Vector3.Scale(new Vector3(high.x - low.x, high.y - low.y, 1), unscale);
        }

        public void Hide()
        {
            if (_renderer != null) _renderer.enabled = false;
        }

        public void Destroy()
        {
            if (_renderer != null) Object.Destroy(_renderer.gameObject);
            if (_material != null) Object.Destroy(_material);
            if (_mesh != null) Object.Destroy(_mesh);
            (_renderer, _material, _mesh) = (null, null, null);
        }

        void Create(string name)
        {
            Destroy();  // The camera may have taken the renderer with it.
            Vector2[] corners = { new Vector2(0, 0), new Vector2(0, 1), new Vector2(1, 1), new Vector2(1, 0) };
            _mesh = new Mesh
            {
                vertices = System.Array.ConvertAll(corners, corner => (Vector3)corner),
                uv = corners,
                triangles = new[] { 0, 1, 2, 0, 2, 3 },
            };
            // From Resources, because a shader that only Shader.Find names is left out of builds.
            _material = new Material(Resources.Load<Shader>("Arbridge/Picture"));
            _material.SetFloat("_ZWrite", _writesDepth ? 1 : 0);
            _material.SetFloat("_Cutoff", _writesDepth ? 0.5f : 0);
            var holder = new GameObject(name);
            holder.AddComponent<MeshFilter>().sharedMesh = _mesh;
            _renderer = holder.AddComponent<MeshRenderer>();
            _renderer.sharedMaterial = _material;
            _renderer.shadowCastingMode = ShadowCastingMode.Off;
            if (_isBehindSprites) _renderer.sortingLayerID = SortingLayer.layers[0].id;
        }
    }
}
