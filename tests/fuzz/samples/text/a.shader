textures/t/glass { surfaceparm trans
  { map textures/t/glass.png
    blendFunc blend } }
textures/t/fence { surfaceparm trans
  cull none
  { map textures/t/hole.png
    alphaFunc GE128 } }
textures/t/beam { surfaceparm trans
  { map textures/t/green.png
    blendFunc GL_ONE GL_ONE } }
textures/t/lamp { { map $lightmap }
  { map textures/t/green.png
    blendFunc filter }
  { map textures/t/blue.jpg
    blendFunc add } }
textures/t/halo { surfaceparm trans
  surfaceparm nolightmap
  deformVertexes autosprite
  { map textures/t/green.png } }
textures/t/none { surfaceparm nodraw
  surfaceparm trans }
textures/t/wall { { map textures/t/red.png } }
textures/t/sky { skyparms env/a 512 -
  q3map_sunExt 1 1 1 100 30 60 2 8
  q3map_surfacelight 100 /* bright */
  { animMap 4 a.tga b.tga
    tcMod scroll 1 1 } }
