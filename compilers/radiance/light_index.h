/* Which lights may matter where: those within reach of a cluster, in a cluster that it may see. */
#pragma once
#include "compilers/radiance/receivers.h"

typedef struct {
    const Bake *bake;
    LightList lights;
    double least; /* a light that brings less than this is left out */
    size_t row_words;
    uint64_t *rows; /* a bit a light, for each cluster and then for points in none */
} LightIndex;

/* Fills `bake->cluster_sees_sky`, which an index needs. */
void find_clusters_seeing_sky(Bake *bake);

LightIndex light_index_of(Arena *arena, const Bake *bake, LightList lights, double least);

typedef struct {
    uint32_t light;
    float peak; /* as from light_peak */
} Candidate;

typedef LIST(Candidate) CandidateList;

/* The lights that may bring something to the receivers, in order. */
CandidateList light_index_find(Arena *scratch, const LightIndex *index, const Receivers *receivers);
