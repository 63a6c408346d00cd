// A unit cube as a faint box with bright edges. It needs no light, and suits the built-in pipeline and URP.
Shader "arbridge/Marker"
{
    Properties
    {
        _Color ("Colour", Color) = (0.3, 0.85, 1, 0.08)
    }
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" "DisableBatching" = "True" }
        Blend SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha
        ZWrite Off
        Cull Off

        Pass
        {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma target 3.0
            #include "UnityCG.cginc"

            half4 _Color;

            struct appdata
            {
                float4 vertex : POSITION;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct v2f
            {
                float4 vertex : SV_POSITION;
                float3 place : TEXCOORD0;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            v2f vert(appdata v)
            {
                v2f o;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                // Clear of an occluder of the very same shape.
                o.vertex = UnityObjectToClipPos(v.vertex.xyz * 1.01);
                o.place = v.vertex.xyz;
                return o;
            }

            half4 frag(v2f i) : SV_Target
            {
                // Pixels from each pair of faces. One is being drawn, so the middle one is from an edge.
                float3 gap = max(0.499 - abs(i.place), 0) / max(fwidth(i.place), 1e-6);
                float edge = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
                return half4(_Color.rgb, lerp(1, _Color.a, smoothstep(1, 2, edge)));
            }
            ENDCG
        }
    }
}
